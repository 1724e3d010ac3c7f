#pragma once

#include "actors/rules/progress/proxy_progress.hpp"

namespace troupe::rules {

/// Amends verdicts for what health checks say, and tells where a rollout would fail requests.
class health_progress {
public:
  health_progress(const comparison& state, const placement& placed, const backend_supply& supply,
                  const proxy_readiness& readiness);

  verdict amend(const placed_route& route, verdict so_far) const;

  /// Why a rollout would fail the route's requests. It is empty if it would not, or if the route is
  /// about to move out of harm's way.
  std::string rollout_risk_of(const placed_route& route) const;

  int sets_to_drain() const { return sets_to_drain_; }

private:
  std::optional<verdict> assess_sets(const placed_route& route) const;
  std::optional<verdict> assess_reach(const placed_route& route, health_state wanted) const;
  std::string risk_within(const placed_route& route, int writes, const std::string& event) const;
  int count_sets_to_drain() const;
  std::string why_not_proxied(const placed_route& route, const service_port& target) const;

  const comparison& state_;
  const placement& placed_;
  const backend_supply& supply_;
  const proxy_readiness& readiness_;
  health_state proxy_;
  int sets_to_drain_;
};

/// The health of each Service port that has endpoints and gets requests, by the checks of whoever
/// sends them.
std::map<service_port, health_state>
health_by_port(const placement& placed, const backend_supply& supply, const names& naming);

} // namespace troupe::rules
