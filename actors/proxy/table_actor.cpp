// Ranks one load balancer's routes for the proxy, by the same input barrier as its actor in the
// controller: while a route has yet to report, the last whole table stands.

#include "actors/common/reads.hpp"
#include "actors/load_balancer/input_barrier.hpp"
#include "actors/proxy/controllers.hpp"
#include "actors/rules/table/proxy_table.hpp"
#include "messages/boards/grant_list.hpp"

namespace troupe {
namespace {

class table_actor final : public reconciler {
public:
  table_actor(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)) {}

  task<outcome> reconcile() override {
    const auto granted = co_await self_.find<table_grant>(self_.subject_key());
    if (!granted)
      co_return done{};
    auto present = co_await collect_once_quiet(self_, policy_uids_in(ranked_),
                                               [&] { return collect_gateways(granted->grant); });
    if (!present.awaited.empty())
      co_return waiting_for(present.awaited + " to report");
    // Most of what wakes it is status, which changes no table.
    if (granted == granted_ && std::ranges::equal(present.serving, ranked_, says_the_same))
      co_return done{};
    ranked_ = std::move(present.serving);
    granted_ = granted;
    self_.publish_one(rules::table_for(ranked_, granted->grant, granted->keys));
    co_return done{};
  }

private:
  /// An annotation can be forged, so only the grant says which Gateways are on the load balancer.
  task<load_balancer_inputs> collect_gateways(proxy_grant grant) {
    const auto claimants =
        co_await self_.select<gateway>(gateway::claiming(self_.subject_key().name));
    load_balancer_inputs present;
    auto unseen = grant.gateways;
    for (const auto& each : claimants) {
      if (!grant.gateways.contains(each->meta.uid))
        continue;
      if (!each->status.listeners.empty())
        unseen.erase(each->meta.uid);
      const auto ours = co_await find_our_gateway(self_, each->meta.key, options_);
      // One that is leaving keeps its claim and its status for a while, but not its listeners.
      if (!ours.subject || each->meta.deleting || !options_->has_recorded(*each))
        continue;
      const auto sets = map_to_vector(co_await select_allowed_sets(self_, each),
                                      [&](const auto& set) { return ours.marked(set); });
      co_await collect_routes(self_, share(rules::intent_for_proxy(*ours.subject, sets, grant)),
                              present);
    }
    // A Gateway that is being restored is gone, and then has no status, while OCI serves it on.
    if (granted_ && !unseen.empty())
      present.awaited = "the Gateway with UID " + *unseen.begin();
    co_return present;
  }

  static bool says_the_same(const rules::gateway_input& one, const rules::gateway_input& other) {
    return one.routes == other.routes && one.policies == other.policies
           && *one.intent == *other.intent;
  }

  context& self_;
  shared<gateway_options> options_;
  std::vector<rules::gateway_input> ranked_;
  /// That of the last table, or null if there has been none.
  shared<table_grant> granted_;
};

} // namespace

controller table_controller(const shared<gateway_options>& options) {
  const auto subjects_of = [](const object& list) {
    return map_to_vector(static_cast<const grant_list&>(list).load_balancer_ids,
                         [](const auto& id) { return object_key{"", id}; });
  };
  return {std::string{proxy_table::type.name}, &grant_list::type, subjects_of,
          reconciler_of<table_actor>(options)};
}

} // namespace troupe
