#pragma once

// compile: a placement as the OCI configuration that serves it.

#include "actors/rules/place.hpp"

namespace troupe::rules {

/// The listeners and routing policies, and the backend sets with no backends yet.
oci::configuration compile(const placement& placed, const names& naming);

/// OCI refuses a policy with no rules. This one sends everything where no policy would.
oci::routing_rule placeholder_rule(const names& naming);

/// The ready endpoints for each backend set. A set whose endpoints are not known has no entry.
using endpoints_by_set = std::map<std::string, std::set<oci::backend>>;

/// Gives each wanted set its backends. One whose endpoints are not known keeps those that it has.
/// If there are more than OCI can hold, the largest sets give way first.
void fill_backend_sets(oci::configuration& wanted, const endpoints_by_set& ready,
                       const oci::configuration& observed, const occupancy& held,
                       const oci::limits& limits);

/// Cuts a set down to `room` backends, keeping first those that `observed` has in it already.
void trim(oci::backend_set& set, std::size_t room, const oci::configuration& observed);

/// Takes the shape and the security groups each from the oldest Gateway that sets them.
void choose_settings(oci::configuration& wanted, std::vector<gateway_input> gateways,
                     const oci::configuration& observed);

/// Completes a bandwidth range of which either end may be unset.
oci::bandwidth complete_bandwidth(std::optional<int> minimum, std::optional<int> maximum,
                                  oci::bandwidth otherwise = {10, 100});

} // namespace troupe::rules
