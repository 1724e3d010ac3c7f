#pragma once

// The part of place for TCP, UDP and TLS routes. OCI sends all of such a listener's connections to
// one backend set, so the listener has a set of its own, and the oldest route fills it.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/placement.hpp"
#include "actors/rules/place/port_plan.hpp"

namespace troupe::rules {

/// Adds the listener's routes to `placed.routes`. Only the oldest asks for the set; it is returned,
/// unless it has no backend.
placed_route* add_stream_routes(placement& placed, const served_listener& served,
                                const names& naming);

/// For a listener whose port is passed through. The proxy tells its routes apart by SNI.
void add_passed_streams(placement& placed, const served_listener& served, const names& naming);

/// Adds a port that a network load balancer serves by itself, with its routes, its set and its
/// listener.
void add_network_port(placement& placed, int port, const port_plan& plan, const names& naming);

} // namespace troupe::rules
