#pragma once

// Random clusters, and requests to them. Small vocabularies make listeners and routes collide,
// which is where precedence matters.

#include "actors/rules/resolve/listeners.hpp"
#include "actors/rules/resolve/lowered_route.hpp"
#include "actors/rules/resolve/resolve.hpp"
#include "test/unit/support/evaluator.hpp"
#include "test/unit/support/simulation.hpp"

namespace troupe::testing {

inline const std::vector<std::string> scenario_services{"s0", "s1", "s2", "s3", "s4", "s5"};
/// None comes down to a test that OCI can make.
inline const std::vector<std::string> true_patterns{"/a.b",    "/a/(b|bc)", "^/ab?",
                                                    "/[az]/b", "/a|/z/b",   "/b.?$"};
inline constexpr std::array scenario_ports{80, 443};

/// Whether a BackendTLSPolicy names the Service.
inline bool is_secured(const std::string& service_name) {
  return service_name >= "s4";
}

/// Every Gateway is on the same load balancer.
struct scenario {
  enum class variety : std::uint8_t {
    /// HTTP listeners that never conflict within a Gateway, and rules with no filters.
    plain,
    full,
    /// For the fallback proxy: also methods, patterns that OCI cannot test, rewrites and
    /// extensions.
    proxied,
  };

  explicit scenario(variety kinds);

  /// These three are what the actors would make of it.
  rules::merged_listeners merged_listeners_of(const gateway& subject) const;
  rules::lowered_route resolution_of(const route& subject) const;
  std::vector<rules::gateway_input> inputs() const;

  variety kinds;
  std::vector<gateway> gateways;
  std::vector<shared<listener_set>> sets;
  std::vector<shared<route>> routes;
  rules::referents found;
  rules::backend_security security;
};

/// Each Service has pods of its own.
simulation serving_all_of(const scenario& cluster, const oci::limits& limits);

/// The HTTPRoute `rNUMBER`.
shared<route> any_http_route(int number, scenario::variety kinds);

web_request any_request(int port);

} // namespace troupe::testing
