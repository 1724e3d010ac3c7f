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

/// What every pod of the proxy has to hold before OCI can rely on it. The caller sets the report's
/// key and term.
generations receipts_to_await(const placement& placed);

/// `receipts` are those, which last as long as the placement does.
proxy_demand demand_of(const placement& placed, copy_on_write<generations> receipts,
                       const backend_supply& supply);

/// What the proxy may believe of this load balancer. `has_successor` says that some pod of the
/// proxy is not terminating.
grant_report grant_for(const comparison& state, const placement& placed,
                       const std::vector<gateway_input>& serving, const backend_supply& supply,
                       bool has_successor);

/// Where each rule is served, such as "spec.rules[0] is served by OCI; ...". It is empty if the
/// proxy serves none.
std::string describe_split(const placed_route& route);

} // namespace troupe::rules
