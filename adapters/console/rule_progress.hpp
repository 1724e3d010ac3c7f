#pragma once

#include "actors/load_balancer/display.hpp"
#include "actors/rules/explain/explanation.hpp"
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

  rule_state of_rule(const route_id& route, std::size_t index) const;
  /// `told` explains a request to that port.
  rule_state of_answer(const rules::explanation& told, int port) const;

private:
  void find_held_rules(const rules::comparison& compared);
  rule_state while_unread() const;
  bool has_listeners_as_planned(int port) const;
  bool may_be_shadowed(const rules::explanation& told, int port) const;

  const load_balancer_debug_state& shown_;
  const rules::assessment& state_;
  std::map<route_id, route_outcome> outcomes_;
  /// For each rule that OCI is to serve by a routing policy: whether it does.
  std::map<std::pair<route_id, std::size_t>, bool> is_held_;
};

} // namespace troupe::console
