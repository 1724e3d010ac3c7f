#pragma once

#include "actors/load_balancer/display.hpp"
#include "actors/rules/explain/explanation.hpp"
#include "actors/rules/progress/listener_readiness.hpp"
#include "adapters/json/writer.hpp"

namespace troupe::console {

/// Whether a part of the plan is what a request would find now.
struct rule_state {
  enum class stage : std::uint8_t { live, pending, failed, unknown };

  stage at = stage::live;
  /// Why it is not live.
  std::string reason;

  json::object& add_to(json::object& encoded) const;
};

/// Compares the plan with what OCI holds and what the fallback proxy has loaded. It starts from the
/// verdicts that routes have in their status, and tells apart the rules of a route where it can.
class rule_progress {
public:
  /// `state` is what `shown` comes to. Both must outlive this object.
  rule_progress(const load_balancer_debug_state& shown, const rules::assessment& state);

  /// On one port, or else on all of its route's.
  rule_state of_rule(const route_id& route, std::size_t index, std::optional<int> port = {}) const;
  /// `told` explains a request to that port.
  rule_state of_answer(const rules::explanation& told, int port) const;

private:
  void check_rules_on(int port, const rules::comparison& compared,
                      const rules::listener_readiness& listeners);
  bool reaches_proxy(const rules::placed_route& route, int port,
                     const rules::comparison& compared) const;
  rule_state while_unread() const;
  bool has_listeners_as_planned(int port) const;
  bool may_be_shadowed(const rules::explanation& told, int port) const;

  const load_balancer_debug_state& shown_;
  const rules::assessment& state_;
  std::map<route_id, route_outcome> outcomes_;
  /// For the HTTP rules of routes that are not wholly served: whether each port has the rule.
  std::map<std::pair<route_id, std::size_t>, std::map<int, bool>> is_in_place_;
  /// Those that lead to the proxy, which has not said that it has loaded them.
  std::set<std::pair<route_id, std::size_t>> unconfirmed_;
};

} // namespace troupe::console
