// A gated Pod's actor opens its readiness gate once every load balancer that uses it finds it
// healthy. A Deployment therefore stops no old Pod before OCI sends traffic to the new one.

#include "actors/common/reads.hpp"
#include "actors/common/writes.hpp"
#include "actors/gateway/controllers.hpp"
#include "actors/rules/progress/gates.hpp"

#include <algorithm>

namespace troupe {
namespace {

/// A Deployment is often applied a moment before its route, and slices lag behind Pods.
constexpr duration patience_for_a_route = 15s;

task<std::set<object_key>> gateways_routing_to(context& self, object_key service_key) {
  std::set<object_key> keys;
  for (const auto& route : co_await select_routes(self, concerning_service(service_key))) {
    for (const auto& parent : route->parents) {
      const auto key = parent.resolved_from(route->meta.key.ns);
      if (parent.is_gateway())
        keys.insert(key);
      if (!parent.is_listener_set())
        continue;
      if (const auto set = co_await self.find<listener_set>(key))
        keys.insert(set->gateway_key);
    }
  }
  co_return keys;
}

class pod_actor final : public reconciler {
public:
  pod_actor(context& self, shared<gateway_options> options)
      : self_(self), options_(std::move(options)) {}

  task<outcome> reconcile() override {
    const auto subject = self_.subject<pod>();
    if (subject->is_gate_open() || subject->meta.deleting)
      co_return done{};
    if (!subject->has_ready_containers || subject->has_other_gate_closed) {
      unused_since_.reset();
      co_return done_with("its containers, or its other gates, are not ready");
    }

    const auto judged = co_await judge(subject);
    if (!judged) {
      unused_since_.reset();
      co_return done_with("it is another installation's to judge");
    }
    const auto& verdict = *judged;
    if (verdict.is_used || is_proxy_)
      unused_since_.reset();
    else if (!unused_since_)
      unused_since_ = self_.now();
    const auto left = unused_since_ ? *unused_since_ + patience_for_a_route - self_.now() : 0s;
    if (left > 0s)
      co_return again_after(left);

    const auto saved =
        co_await (!verdict.awaited.empty()
                      ? set_gate(truth::no, {"Pending", "waiting for " + verdict.awaited})
                  : verdict.is_used
                      ? set_gate(truth::yes, {"Healthy", "each load balancer finds it healthy"})
                      : set_gate(truth::yes, {"NotUsed", "no load balancer sends to it directly"}));
    co_return saved && !verdict.awaited.empty() ? waiting_for(verdict.awaited) : outcome{saved};
  }

private:
  /// The load balancers are found from the caches, and not from their reports, so that one that has
  /// yet to report is waited for. There is no verdict if only another installation's use the Pod.
  task<std::optional<rules::gate_verdict>> judge(shared<pod> subject) {
    const auto slices =
        co_await self_.select<endpoint_slice>(endpoint_slice::waiting_for(subject->meta.key));
    std::set<object_key> services;
    for (const auto& slice : slices)
      services.insert({slice->meta.key.ns, slice->service_name});

    is_proxy_ = options_->fallback && services.contains(*options_->fallback);
    co_return co_await (is_proxy_ ? assess_proxy(subject->meta.uid)
                                  : assess_backend(subject->meta.uid, services));
  }

  /// Every load balancer that has the proxy must find its new pod healthy.
  task<std::optional<rules::gate_verdict>> assess_proxy(std::string uid) {
    const auto has_proxy = [](const auto& claim) { return claim.traffic.wants_fallback(); };
    std::vector<rules::gate_input> inputs;
    for (const auto& each : co_await self_.select<gateway>(every_object))
      if (std::ranges::any_of(claims_for_proxy(*each, *options_), has_proxy))
        co_await collect_load_balancers(each->meta.key, inputs);
    co_return rules::assess_gate(uid, {options_->fallback.value()}, inputs);
  }

  task<std::optional<rules::gate_verdict>> assess_backend(std::string uid,
                                                          std::set<object_key> services) {
    std::set<object_key> gateways;
    bool has_other_assessor = false;
    for (const auto& key : services) {
      const auto selector = co_await self_.find<service>(key);
      has_other_assessor = has_other_assessor || (selector && selector->is_fallback);
      gateways.merge(co_await gateways_routing_to(self_, key));
    }
    std::vector<rules::gate_input> inputs;
    for (const auto& key : gateways) {
      co_await collect_load_balancers(key, inputs);
      const auto found = co_await self_.find<gateway>(key);
      has_other_assessor =
          has_other_assessor || (found && found->record && !options_->has_recorded(*found));
    }
    if (inputs.empty() && has_other_assessor)
      co_return std::nullopt;
    co_return rules::assess_gate(uid, services, inputs);
  }

  task<done> collect_load_balancers(object_key gateway_key,
                                    std::vector<rules::gate_input>& inputs) {
    const auto ours = co_await find_our_gateway(self_, std::move(gateway_key), options_);
    if (!ours.subject || ours.is_held || !options_->has_recorded(*ours.subject))
      co_return done{};
    for (const auto& claim : ours.subject->record->claims())
      inputs.push_back({claim.id, co_await find_report<registration_report>(claim.id),
                        co_await find_report<health_report>(claim.id)});
    co_return done{};
  }

  template <class Report>
  task<shared<Report>> find_report(std::string load_balancer_id) {
    const auto report = co_await self_.find<Report>({"", std::move(load_balancer_id)});
    co_return report && report->term == self_.term() ? report : nullptr;
  }

  task<result<done>> set_gate(truth status, rejection why) {
    auto changed = *self_.subject<pod>();
    std::vector conditions{changed.gate};
    conditions.front().type = readiness_gate;
    // Before Kubernetes 1.33 a Pod's conditions have no generation.
    rules::condition_editor{conditions, {0, to_timestamp(self_.wall_clock())}}.set(readiness_gate,
                                                                                   status, why);
    if (std::exchange(changed.gate, conditions.front()) == conditions.front())
      co_return done{};
    co_return co_await self_.save(object_part::status, std::move(changed));
  }

  context& self_;
  shared<gateway_options> options_;
  std::optional<instant> unused_since_;
  bool is_proxy_ = false;
};

} // namespace

controller pod_controller(const shared<gateway_options>& options) {
  return {std::string{pod::type.name}, &pod::type, nullptr, reconciler_of<pod_actor>(options)};
}

} // namespace troupe
