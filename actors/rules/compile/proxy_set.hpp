#pragma once

// What the fallback proxy makes of the default set, and how far it has come with each route.

#include "actors/rules/observed/comparison.hpp"
#include "actors/rules/place/placement.hpp"
#include "messages/boards/grant_report.hpp"
#include "messages/boards/proxy_demand.hpp"

namespace troupe::rules {

/// Gives the default set what TLS it is to have. Returns whether it is to hold the proxy's pods.
bool add_proxy_to_default_set(oci::configuration& wanted, const placement& placed,
                              const backend_supply& supply, const oci::configuration& observed,
                              const names& naming);

/// OCI answers 502 for an empty set, where the proxy answers 503. The set keeps its slot.
void bypass_empty_sets(oci::configuration& wanted, const names& naming);

/// Without its name and term: what every pod of the proxy has to hold before OCI can rely on it.
proxy_demand demand_of(const placement& placed, const backend_supply& supply);

/// Without its name and term. `has_successor` is as in `fleet_report`.
grant_report grant_for(const comparison& state, const placement& placed,
                       const std::vector<gateway_input>& serving, const backend_supply& supply,
                       bool has_successor);

/// Such as "spec.rules[0] is served by OCI; spec.rules[1] by the fallback proxy: ...". Empty if the
/// proxy serves none.
std::string describe_split(const placed_route& route);

} // namespace troupe::rules
