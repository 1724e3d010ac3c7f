#pragma once

// How far a load balancer has come with each route.

#include "actors/rules/compile/fill.hpp"
#include "actors/rules/progress/failures.hpp"
#include "actors/rules/progress/health_progress.hpp"
#include "actors/rules/progress/listener_readiness.hpp"

namespace troupe::rules {

/// The routes whose rules OCI does not hold as wanted, in any policy.
std::set<route_tag> routes_out_of_place(const comparison& state);

/// All that an outcome rests on, apart from the route's own placement, its Services' endpoints and
/// checks, and whether the proxy has loaded it.
struct common_grounds {
  oci::configuration wanted;
  oci::configuration observed;
  ownership ours;
  oci::limits limits;
  placement_outline outline;
  remarks_by_set remarks;
  failures known;
  backend_supply supply;
  /// These three follow from other routes.
  std::set<route_tag> held_routes;
  std::set<std::string> redirecting_listeners;
  int sets_to_drain = 0;

  bool operator==(const common_grounds&) const = default;
};

class route_judge {
public:
  /// The arguments must outlive this object.
  route_judge(symbol load_balancer_id, const comparison& state, const placement& placed,
              const remarks_by_set& remarks, const failures& known, const backend_supply& supply);

  route_outcome outcome_of(const placed_route& route) const;
  std::vector<route_outcome> all_outcomes() const;

  /// Whatever else a verdict comes to read must be added to these, or outcomes will go stale.
  common_grounds grounds() const;

private:
  verdict judge_on_oci(const placed_route& route) const;

  symbol load_balancer_id_;
  const comparison& state_;
  const placement& placed_;
  const remarks_by_set& remarks_;
  const failures& known_;
  const backend_supply& supply_;
  std::set<route_tag> out_of_place_ = routes_out_of_place(state_);
  std::optional<failure> blocking_failure_ = shared_failure(placed_, state_, known_);
  listener_readiness oci_listeners_{state_};
  proxy_readiness readiness_{state_.observed, placed_, supply_, state_.ours.naming};
  proxy_progress with_proxy_{state_, placed_, supply_, readiness_};
  health_progress with_health_{state_, placed_, supply_, readiness_};
};

/// For a load balancer that is gone.
std::vector<route_outcome> all_routes_failed(const std::string& load_balancer_id,
                                             const std::vector<gateway_input>& gateways,
                                             const failure& why);

} // namespace troupe::rules
