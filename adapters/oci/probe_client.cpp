#include "adapters/oci/probe_client.hpp"

#include "adapters/oci/network_wire.hpp"
#include "adapters/oci/session.hpp"

namespace troupe::oci {
namespace {

service_certificate decode_service_certificate(json::view source) {
  const auto state = source["lifecycleState"].text();
  const bool is_due = state == "SCHEDULING_DELETION" || state == "PENDING_DELETION";
  return {{source["id"].text(), source["name"].text(), source["compartmentId"].text(),
           is_due ? lifecycle::deleted : decode_lifecycle(state),
           source["freeformTags"].text_map()}};
}

task<result<service_certificate>> post_certificate(std::shared_ptr<session> api, http::url address,
                                                   std::string body, write_guard guard) {
  const auto answer = co_await api->send_write(address, {"POST", {}, body}, std::move(guard));
  co_return answer ? json::decode(answer->body, decode_service_certificate) : answer.error();
}

/// Sources differ on whether the least notice is a day or a week. With no time, OCI chooses.
task<result<done>> post_deletion(std::shared_ptr<session> api, http::url address,
                                 write_guard guard) {
  const auto after = [](duration notice) {
    const auto when = std::chrono::system_clock::now() + notice + 1h;
    return json::object{}.add("timeOfDeletion", to_timestamp(when)).str();
  };
  failure refusal;
  for (const auto& body : std::array{after(24h), after(7 * 24h), json::object{}.str()}) {
    const auto answer = co_await api->send_write(address, {"POST", {}, body}, guard);
    if (answer)
      co_return done{};
    refusal = answer.error();
    if (refusal.kind != fault::rejected)
      break;
  }
  co_return refusal;
}

} // namespace

probe_client::probe_client(std::shared_ptr<session> api) : api_(std::move(api)) {
  const auto& options = api_->options();
  load_balancers_ = options.url_of(api_name::load_balancer);
  network_load_balancers_ = options.url_of(api_name::network_load_balancer);
  certificates_ = options.url_of(api_name::certificates).below({"certificates"});
}

reply<std::string> probe_client::create(const new_load_balancer& wanted, write_guard guard) {
  if (wanted.type == balancer::network)
    return api_->run(
        api_->mutate(network_load_balancers_, network::to_call(wanted), std::move(guard)));
  return api_->run(
      api_->mutate(load_balancers_, to_call(wanted, secrets::included), std::move(guard)));
}

reply<std::string> probe_client::get_network_listener_etag(const std::string& id,
                                                           const std::string& name) {
  return api_->run(api_->fetch_etag(
      network_load_balancers_.below({"networkLoadBalancers", id, "listeners", name})));
}

reply<std::string> probe_client::update_network_listener(const std::string& id,
                                                         const listener& changed,
                                                         write_guard guard) {
  return api_->run(api_->mutate(network_load_balancers_,
                                network::to_call(id, {write::verb::update, changed}),
                                std::move(guard)));
}

reply<service_certificate> probe_client::import_certificate(const new_load_balancer& like,
                                                            const certificate& contents,
                                                            write_guard guard) {
  const auto body =
      json::object{}
          .add("name", like.display_name)
          .add("compartmentId", like.compartment_id)
          .add("freeformTags", like.tags)
          .add_unless_empty("definedTags", like.defined_tags)
          .add("certificateConfig", json::object{}
                                        .add("configType", "IMPORTED")
                                        .add("certificatePem", contents.chain)
                                        .add("certChainPem", contents.authorities)
                                        .add("privateKeyPem", contents.private_key.reveal()));
  return api_->run(post_certificate(api_, certificates_, body.str(), std::move(guard)));
}

reply<service_certificate> probe_client::get_certificate(const std::string& id) {
  return api_->run(api_->fetch(certificates_.below({id}), decode_service_certificate));
}

reply<std::vector<service_certificate>>
probe_client::list_certificates(const std::string& compartment_id) {
  return api_->run(api_->fetch_pages(certificates_, {{"compartmentId", compartment_id}},
                                     decode_service_certificate, "items"));
}

reply<done> probe_client::schedule_deletion(const std::string& certificate_id, write_guard guard) {
  return api_->run(
      post_deletion(api_, certificates_.below({certificate_id, "actions", "scheduleDeletion"}),
                    std::move(guard)));
}

} // namespace troupe::oci
