#pragma once

// The last part of place: redirects and header edits. OCI applies them to a whole listener, before
// routing, while the Gateway API applies them to one rule. The two agree on a host if no rule that
// outranks a redirect overlaps it, and all the rules that requests can reach make the same edits.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/port_plan.hpp"

namespace troupe::rules {

/// Returns the rules for each host, and marks the entries that cannot be served as suspended.
rules_by_host place_listener_rules(std::map<int, route_table>& tables, const port_plans& ports,
                                   const observed_usage& held, const names& naming,
                                   const oci::limits& limits);

} // namespace troupe::rules
