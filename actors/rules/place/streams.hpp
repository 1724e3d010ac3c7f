#pragma once

// The part of place for TCP, UDP and TLS routes. OCI sends all of such a listener's connections to
// one backend set, so the listener has a set of its own, and the oldest route fills it.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/placement.hpp"

namespace troupe::rules {

/// Adds the listener's routes to `placed.routes`. Only the oldest asks for the set; it is returned,
/// unless it has no backend.
placed_route* add_stream_routes(placement& placed, const served_listener& served,
                                const names& naming);

/// `place`, for a network load balancer. `gateways` are sorted from the oldest.
placement place_on_network(const std::vector<gateway_input>& gateways, const observed_usage& held,
                           const names& naming, const oci::limits& limits);

} // namespace troupe::rules
