#pragma once

#include "actors/rules/comparison.hpp"
#include "actors/rules/endpoints.hpp"
#include "actors/rules/place.hpp"

namespace troupe::rules {

/// How far a load balancer has come with one route.
struct verdict {
  route_outcome::progress state;
  std::string detail;
};

/// Amends verdicts for what the fallback proxy serves, or is about to.
class proxy_judge {
public:
  proxy_judge(const comparison& state, const placement& placed, const backend_supply& supply);

  verdict amend(const placed_route& route, verdict on_oci) const;

private:
  std::optional<verdict> without_pods() const;
  std::optional<verdict> without_endpoints(const placed_route& route) const;

  fallback_stage stage_;
  std::string obstacle_;
  const backend_supply& supply_;
  /// OCI sends the proxy all that is its to serve, but for what needs a guard.
  bool is_reached_;
};

} // namespace troupe::rules
