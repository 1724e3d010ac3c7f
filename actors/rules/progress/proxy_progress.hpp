#pragma once

#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/place/proxy_readiness.hpp"
#include "messages/boards/route_outcome.hpp"

namespace troupe::rules {

/// How far a load balancer has come with one route.
struct verdict {
  route_outcome::progress state;
  std::string detail;
};

/// Amends verdicts for what the fallback proxy serves, or is about to.
class proxy_progress {
public:
  proxy_progress(const comparison& state, const placement& placed, const backend_supply& supply,
                 const proxy_readiness& readiness);

  verdict amend(const placed_route& route, verdict on_oci) const;

  const std::set<route_tag>& held_routes() const { return held_; }

private:
  struct checked_path {
    proxy_path path;
    health_state health = health_state::unchecked;
    /// OCI sends the proxy all that is its to serve there, but for what needs a guard.
    bool is_in_place = false;
  };

  checked_path worst_path_of(const placed_route& route) const;
  verdict amend_by_path(const placed_route& route, verdict on_oci) const;
  verdict while_port_is_prepared(int port) const;
  bool awaits_grant(const placed_route& route) const;
  std::optional<int> port_without_marks(const placed_route& route) const;
  bool relies_on_proxy(const placed_route& route) const;
  verdict while_held(const placed_route& route) const;
  std::optional<verdict> without_endpoints(const placed_route& route) const;

  const placement& placed_;
  const backend_supply& supply_;
  const proxy_readiness& readiness_;
  /// By the listeners' port. Port 0 has the default set's.
  std::map<int, checked_path> paths_;
  /// For the ports that are yet to be passed through.
  std::map<int, checked_path> probes_;
  std::set<route_tag> held_;
};

} // namespace troupe::rules
