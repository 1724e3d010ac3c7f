// Reads the controller's grants for the other actors of the proxy. If the ConfigMap goes, the last
// ones stand.

#include "actors/common/reads.hpp"
#include "actors/proxy/controllers.hpp"
#include "actors/rules/resolve/entitlement.hpp"
#include "actors/rules/table/proxy_table.hpp"
#include "messages/boards/grant_list.hpp"
#include "messages/kinds/secret.hpp"

namespace troupe {
namespace {

class grant_list_actor final : public reconciler {
public:
  grant_list_actor(context& self, shared<gateway_options> options, std::shared_ptr<cluster> api)
      : self_(self), options_(std::move(options)), api_(std::move(api)) {}

  task<outcome> reconcile() override {
    const auto stored = co_await self_.load<config_map>(self_.subject_key());
    if (!stored)
      co_return stored.error();
    if (*stored && (*stored)->grants)
      granted_ = (*stored)->grants;
    if (const bool lacks_a_grant = co_await follow_ungranted();
        lacks_a_grant && !granted_ && !has_published_)
      co_return waiting_for("the controller to write ConfigMap " + to_string(self_.subject_key()));

    auto grants = granted_.value_or(proxy_grants{});
    grants.insert(from_format_1_.begin(), from_format_1_.end());
    std::erase_if(grants, [](const auto& each) { return each.second.gateways.empty(); });
    addresses_debug_state shown;
    for (auto& [id, grant] : grants)
      shown.in_use.merge(std::exchange(grant.addresses_in_use, {}));
    self_.show(share(std::move(shown)));
    const auto keyed = co_await follow_keys(grants);
    publish(grants);
    co_return keyed;
  }

private:
  void publish(const proxy_grants& grants) {
    grant_list list;
    std::vector<table_grant> reports;
    for (const auto& [id, grant] : grants) {
      list.load_balancer_ids.push_back(id);
      auto& report = reports.emplace_back();
      report.meta.key = {"", id};
      report.grant = grant;
      report.keys = rules::keys_for(grant, keys_);
    }
    self_.publish(std::move(reports));
    self_.publish_one(std::move(list));
    has_published_ = true;
  }

  /// Whatever has new keys that cannot be read goes on as it was.
  task<result<done>> follow_keys(proxy_grants& grants) {
    std::set<std::string> wanted;
    for (const auto& [id, grant] : grants)
      wanted.merge(grant.key_names());
    const auto ended = co_await read_keys(wanted);
    keyring named;
    for (auto& [id, grant] : grants) {
      const auto& last = find_or_empty(last_grants_, id);
      for (auto& [port, passed] : grant.passed)
        if (last.passed.contains(port) && !rules::has_keys_for(passed, keys_))
          passed = last.passed.at(port);
      for (auto& [uid, name] : grant.client_certificates)
        if (!keys_.contains(name))
          name = find_or(last.client_certificates, uid, name);
      named.merge(rules::keys_for(grant, keys_));
    }
    keys_ = std::move(named);
    last_grants_ = grants;
    co_return ended;
  }

  task<result<done>> read_keys(const std::set<std::string>& wanted) {
    for (int index = 0; !std::ranges::includes(keys_ | std::views::keys, wanted); ++index) {
      if (index == keyring_secret_count)
        co_return failure{fault::unavailable,
                          "Secret " + to_string(keyring_key(self_.subject_key()))
                              + " and those after it lack a key that a grant names"};
      self_.step(step_kind::kubernetes, "read the keys");
      const auto stored = co_await api_->get(secret::type, keyring_key(self_.subject_key(), index));
      if (stored)
        keys_.merge(static_cast<const secret&>(**stored).passed_keys.value_or(keyring{}));
      else if (!stored.failed_with(fault::not_found))
        co_return stored.error();
    }
    co_return done{};
  }

  /// Returns whether some load balancer may be sending requests here, with no grant at all.
  task<bool> follow_ungranted() {
    const auto gateways = co_await self_.select<gateway>(every_object);
    const auto before = std::exchange(from_format_1_, {});
    bool lacks_a_grant = false;
    for (const auto& each : gateways) {
      for (const auto& claim : claims_for_proxy(*each, *options_)) {
        if ((granted_ && granted_->contains(claim.id)) || !claim.traffic.wants_fallback()
            || each->status.addresses.empty() || balancer_of(claim.id) == balancer::network)
          continue;
        // The controller writes the Gateway's status anew before it has read OCI.
        if (!rules::predates_seals(*each)
            && !find_or_empty(before, claim.id).gateways.contains(each->meta.uid)) {
          lacks_a_grant = true;
          continue;
        }
        const auto sets = co_await select_allowed_sets(self_, each);
        rules::add_format_1_grant(from_format_1_[claim.id], claim.id, *each, sets);
      }
    }
    co_return lacks_a_grant;
  }

  context& self_;
  shared<gateway_options> options_;
  std::shared_ptr<cluster> api_;
  keyring keys_;
  proxy_grants last_grants_;
  std::optional<proxy_grants> granted_;
  proxy_grants from_format_1_;
  bool has_published_ = false;
};

} // namespace

controller grant_list_controller(const shared<gateway_options>& options,
                                 std::shared_ptr<cluster> api) {
  return beside_proxy_service(grant_list_actor_kind, options->fallback.value(),
                              reconciler_of<grant_list_actor>(options, std::move(api)));
}

} // namespace troupe
