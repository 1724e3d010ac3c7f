// Ranks one load balancer's routes for the proxy, by the same roll call as its actor in the
// controller: while a route has yet to report, the last whole table stands.

#include "actors/common/reads.hpp"
#include "actors/load_balancer/roll_call.hpp"
#include "actors/proxy/controllers.hpp"
#include "actors/rules/proxy_table.hpp"

namespace troupe {
namespace {

class table_actor final : public reconciler {
public:
  table_actor(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)) {}

  task<outcome> reconcile() override {
    auto selecting = self_.select<gateway>(gateway::claiming(self_.subject_key().name));
    const auto claimants = co_await selecting;
    roll present;
    for (const auto& each : claimants) {
      auto finding = find_our_gateway(self_, each->meta.key, options_);
      const auto ours = co_await finding;
      // One that is leaving keeps its claim and its status for a while, but not its listeners.
      if (!ours.subject || each->meta.deleting || !options_->has_recorded(*each))
        continue;
      auto selecting_sets = select_allowed_sets(self_, each);
      const auto sets = co_await selecting_sets;
      auto calling = call_routes(self_, share(rules::intent_for_proxy(*each, sets)), present);
      co_await calling;
    }
    if (!present.absentee.empty())
      co_return waiting_for(present.absentee + " to report");
    // Most of what wakes it is status, which changes no table.
    if (has_published_ && std::ranges::equal(present.serving, ranked_, says_the_same))
      co_return done{};
    ranked_ = std::move(present.serving);
    has_published_ = true;
    auto table = rules::table_for(ranked_);
    table.meta.key = self_.subject_key();
    self_.publish(std::vector{std::move(table)});
    co_return done{};
  }

private:
  static bool says_the_same(const rules::gateway_input& one, const rules::gateway_input& other) {
    return one.routes == other.routes && *one.intent == *other.intent;
  }

  context& self_;
  shared<gateway_options> options_;
  std::vector<rules::gateway_input> ranked_;
  bool has_published_ = false;
};

} // namespace

std::vector<object_key> load_balancers_of(const gateway& subject, const gateway_options& options) {
  std::vector<object_key> keys;
  if (options.has_recorded(subject))
    for (const auto& claim : subject.record->claims())
      if (balancer_of(claim.id) == balancer::load_balancer)
        keys.push_back({"", claim.id});
  return keys;
}

controller table_controller(const shared<gateway_options>& options) {
  const auto subjects_of = [options](const object& any) {
    return load_balancers_of(static_cast<const gateway&>(any), *options);
  };
  return {std::string{proxy_table::type.name}, &gateway::type, subjects_of,
          reconciler_of<table_actor>(options)};
}

} // namespace troupe
