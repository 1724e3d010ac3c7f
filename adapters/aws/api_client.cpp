#include "adapters/aws/api_client.hpp"

#include "adapters/aws/credentials.hpp"
#include "adapters/aws/wire.hpp"
#include "adapters/system/first_of.hpp"

namespace troupe::aws {
namespace {

/// Ends a list whose pages never do.
constexpr int most_pages = 1'000;

constexpr metric requests_total{metric::type::counter, "troupe_aws_requests_total",
                                "Requests to EC2, by HTTP status; none if there was no answer."};

using instances = std::vector<ec2::instance>;

struct client_parts {
  std::shared_ptr<const host_environment> around;
  service_endpoint endpoint;
  /// If empty, STS is asked in the region of the call that needs a key.
  std::string sts_region;
  std::shared_ptr<metrics> meter;
};

class api_client final : public ec2::compute {
public:
  api_client(const http::event_loop& loop, client_parts parts)
      : home_(loop.home()), parts_(std::move(parts)), chain_(parts_.around) {}

  reply<ec2::instance> run(ec2::launch_spec spec, std::string client_token,
                           write_permit permit) override {
    return run_on(home_, launch(std::move(spec), std::move(client_token), std::move(permit)));
  }

  reply<instances> describe(std::string region, std::vector<std::string> ids) override {
    if (ids.empty())
      return result<instances>{instances{}};
    if (ids.size() > ec2::most_ids_per_call)
      return result<instances>{failure{fault::rejected, "one call takes at most 200 IDs"}};
    return run_on(home_, fetch_pages(std::move(region), describe_instances("instance-id", ids)));
  }

  reply<instances> find_by_tag(std::string region, std::string key, std::string value) override {
    return run_on(home_, fetch_pages(std::move(region), describe_instances("tag:" + key, {value})));
  }

  reply<done> terminate(std::string region, std::string id, write_permit permit) override {
    return run_on(home_, mutate(std::move(region), terminate_instance(id), std::move(permit)));
  }

  reply<done> add_tags(std::string region, std::string id, string_map tags,
                       write_permit permit) override {
    if (tags.empty())
      return result<done>{done{}};
    return run_on(home_, mutate(std::move(region), create_tags(id, tags), std::move(permit)));
  }

  reply<done> remove_tags(std::string region, std::string id, std::set<std::string> keys,
                          write_permit permit) override {
    // To EC2, naming no tag means all of them.
    if (keys.empty())
      return result<done>{done{}};
    return run_on(home_, mutate(std::move(region), delete_tags(id, keys), std::move(permit)));
  }

  reply<done> set_security_groups(std::string region, ec2::instance target,
                                  std::set<std::string> group_ids, write_permit permit) override {
    return run_on(home_,
                  mutate(std::move(region), modify_groups(target, group_ids), std::move(permit)));
  }

  reply<std::string> account(std::string region) override {
    return run_on(home_, fetch_account(std::move(region)));
  }

private:
  task<result<ec2::instance>> launch(ec2::launch_spec spec, std::string client_token,
                                     write_permit permit) {
    if (needs_root_device_name(spec)) {
      const auto name = co_await fetch_root_device_name(spec.region, spec.ami_id);
      if (!name)
        co_return before_sending("looking up the image's root device", name.error());
      spec.root_volume.device_name = *name;
    }
    const auto asked = run_instances(spec, client_token);
    if (!asked)
      co_return asked.error();
    const auto answer = co_await send(spec.region, *asked, std::move(permit));
    const auto launched = answer ? instances_of((*answer)->document_element()) : answer.error();
    if (!launched)
      co_return launched.error();
    if (launched->empty())
      co_return failure{fault::unavailable, "the answer names no instance"};
    co_return launched->front();
  }

  task<result<std::string>> fetch_root_device_name(std::string region, std::string ami_id) {
    const auto answer = co_await send(std::move(region), describe_image(ami_id), std::nullopt);
    if (!answer)
      co_return answer.error();
    const auto image = (*answer)->document_element().child("imagesSet").child("item");
    if (!image)
      co_return failure{fault::rejected, "there is no image " + ami_id, "InvalidAMIID.NotFound"};
    if (std::string name = image.child_value("rootDeviceName"); !name.empty())
      co_return name;
    co_return failure{fault::rejected, "the image names none", "InvalidBlockDeviceMapping"};
  }

  /// STS is asked once for each key.
  task<result<std::string>> fetch_account(std::string region) {
    const auto key = co_await keys_for(region).get();
    if (key && key->id == identified_key_)
      co_return account_;
    const auto answer = co_await send_to(parts_.around->sts, first_of({parts_.sts_region, region}),
                                         get_caller_identity(), std::nullopt);
    if (!answer)
      co_return answer.error();
    account_ =
        (*answer)->document_element().child("GetCallerIdentityResult").child_value("Account");
    identified_key_ = key ? key->id : "";
    co_return account_;
  }

  /// A page may be empty and still not be the last.
  task<result<instances>> fetch_pages(std::string region, form asked) {
    instances all;
    for (int pages = 0; pages < most_pages; ++pages) {
      const auto answer = co_await send(region, asked, std::nullopt);
      if (!answer)
        co_return answer.error();
      const auto page = (*answer)->document_element();
      for (const auto& reservation : page.child("reservationSet").children("item")) {
        auto found = instances_of(reservation);
        if (!found)
          co_return found;
        append(all, *found);
      }
      asked["NextToken"] = trimmed(page.child_value("nextToken"));
      if (asked["NextToken"].empty())
        co_return all;
    }
    co_return failure{fault::unavailable, "the list has more than the limit of 1,000 pages"};
  }

  task<result<done>> mutate(std::string region, form asked, write_permit permit) {
    const auto answer = co_await send(std::move(region), std::move(asked), std::move(permit));
    if (!answer)
      co_return answer.error();
    co_return done{};
  }

  task<result<shared<pugi::xml_document>>> send(std::string region, form asked,
                                                std::optional<write_permit> permit) {
    return send_to(parts_.endpoint, std::move(region), std::move(asked), std::move(permit));
  }

  /// A request with an expired key took no effect, so it is sent once more, with a new one.
  task<result<shared<pugi::xml_document>>> send_to(const service_endpoint& service,
                                                   std::string region, form asked,
                                                   std::optional<write_permit> permit) {
    const auto endpoint = service.in(region);
    if (!endpoint)
      co_return endpoint.error();
    auto& keys = keys_for(region);
    for (bool is_repeat = false;; is_repeat = true) {
      const auto key = co_await keys.get();
      if (!key)
        co_return may_have_taken_effect(key.error()) ? before_sending("no credentials", key.error())
                                                     : key.error();
      auto sent = query_request(*endpoint, asked);
      sent.permit = permit;
      sign(sent, *key, {service.service, region});
      const auto answer = co_await parts_.around->send(std::move(sent));
      count(asked, answer);
      auto document = read_answer(answer, asked, *key);
      if (document || is_repeat || !has_expired_credentials(document.error()))
        co_return document;
      keys.expire();
    }
  }

  /// Each STS has a key of its own, so that a mistyped region fails no other region's calls.
  http::renewing<access_key>& keys_for(const std::string& region) {
    const auto sts_region = first_of({parts_.sts_region, region});
    const auto fetch = [this, sts_region] { return chain_.fetch(sts_region); };
    return keys_.try_emplace(sts_region, home_, fetch).first->second;
  }

  void count(const form& asked, const result<http::response>& answer) const {
    if (parts_.meter && !answer.failed_with(fault::not_leader))
      parts_.meter->record(requests_total,
                           {{"action", asked.at("Action")},
                            {"code", answer ? std::to_string(answer->status) : "none"}},
                           1);
  }

  std::shared_ptr<executor> home_;
  client_parts parts_;
  credential_chain chain_;
  std::map<std::string, http::renewing<access_key>> keys_;
  std::string identified_key_;
  std::string account_;
};

result<shared<http::tls_context>> trusting(const std::string& bundle_file) {
  if (bundle_file.empty())
    return http::make_tls_context({});
  auto pem = read_file(bundle_file);
  if (pem && pem->empty())
    pem = failure{fault::rejected, "the file is empty"};
  auto tls = pem ? http::make_tls_context({.trusted_certificates = *pem}) : pem.error();
  if (!tls)
    return failure{fault::rejected, "AWS_CA_BUNDLE: " + tls.error().message};
  return tls;
}

} // namespace

result<std::shared_ptr<ec2::compute>> make_client(const http::event_loop& loop,
                                                  client_options options) {
  // A value that comes from a Secret often ends in a line break.
  const environment variables = [given = std::move(options.variables)](const std::string& name) {
    return trimmed(given(name));
  };
  const auto config = shared_config::read(variables);
  if (!config)
    return config.error();
  const auto endpoint = service_endpoint::find("ec2", options.endpoint, variables, *config);
  const auto sts = endpoint ? service_endpoint::find("sts", "", variables, *config) : endpoint;
  if (!sts)
    return sts.error();
  const auto profile = config->chosen();
  const auto tls = trusting(first_of({variables("AWS_CA_BUNDLE"), profile["ca_bundle"]}));
  const auto proxies = tls ? http::proxy_rules::from(variables) : tls.error();
  if (!proxies)
    return proxies.error();

  const host_environment around{
      .variables = variables,
      .sts = *sts,
      .tls = *tls,
      .user_agent = options.user_agent,
      .http = std::make_shared<http::client>(loop, http::client_options{.proxies = *proxies}),
      .direct_http = std::make_shared<http::client>(loop, http::client_options{})};
  client_parts parts{.around = std::make_shared<const host_environment>(around),
                     .endpoint = *endpoint,
                     .sts_region = first_of({variables("AWS_REGION"),
                                             variables("AWS_DEFAULT_REGION"), profile["region"]}),
                     .meter = options.meter};
  return std::shared_ptr<ec2::compute>{std::make_shared<api_client>(loop, std::move(parts))};
}

} // namespace troupe::aws
