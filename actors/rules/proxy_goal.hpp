#pragma once

// What the fallback proxy makes of the default set, and how far it has come with each route.

#include "actors/rules/comparison.hpp"
#include "actors/rules/fill.hpp"
#include "actors/rules/place.hpp"

namespace troupe::rules {

/// Gives the default set what TLS it is to have. Returns whether it is to hold the proxy's pods.
bool arm_default_set(oci::configuration& wanted, const placement& placed,
                     const backend_supply& supply, const oci::configuration& observed,
                     const names& naming);

/// Why the proxy cannot be turned on until someone acts. Empty if it is only a matter of time.
std::string obstacle_to_arming(const placement& placed);

/// OCI answers 502 for an empty set, where the proxy answers 503. The set keeps its slot.
void bypass_empty_sets(oci::configuration& wanted, const names& naming);

/// What every pod of the proxy has to hold before OCI can rely on it.
generations demand_of(const placement& placed);

bool is_loaded(const placed_route& route, const generations& loaded);

/// While the proxy has no pod, the routes that would leave a rule to it keep what they have.
std::set<route_tag> routes_awaiting_proxy(const comparison& state, const placement& placed);

/// Such as "spec.rules[0] is served by OCI; spec.rules[1] by the fallback proxy: ...". Empty if the
/// proxy serves none.
std::string describe_division(const placed_route& route);

} // namespace troupe::rules
