#pragma once

#include "actors/rules/place/port_plan.hpp"
#include "actors/rules/place/rule_candidates.hpp"

namespace troupe::rules {

/// Whether the proxy can serve the rule.
bool suits_proxy(const lowered_rule& rule);

/// Finds what keeps a rule on the proxy, whatever its placement and however much room OCI has.
class proxy_needs {
public:
  proxy_needs(const rule_candidates& candidates, const placement& placed, const port_plans& ports,
              const observed_usage& held, const names& naming)
      : candidates_(candidates), placed_(placed), ports_(ports), held_(held), naming_(naming) {}

  std::optional<reason> why_never(const rule_candidate& rule) const;

  /// Every rule that leads to one of these Service ports needs the proxy.
  std::set<service_port> ports_told_of_clients() const;
  std::set<service_port> ports_told_of_users() const;
  std::set<service_port> sticky_ports_on_proxy() const;

private:
  bool needs_proxy_on(int port, const placed_route& route) const;
  std::optional<reason> why_answers_differ(const rule_candidate& rule) const;
  std::optional<reason> why_refused(const rule_candidate& rule) const;

  const rule_candidates& candidates_;
  const placement& placed_;
  const port_plans& ports_;
  const observed_usage& held_;
  const names& naming_;
};

} // namespace troupe::rules
