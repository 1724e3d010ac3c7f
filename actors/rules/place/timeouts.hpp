#pragma once

// OCI ends a request once either side has been silent for the listener's idle timeout, whatever its
// route says. A client is silent throughout a download, so OCI's own 60 s would cut a longer one.

#include "actors/rules/place/port_plan.hpp"

namespace troupe::rules {

/// The idle timeout, in seconds, under which the rule's own timeout is the one that ends a request.
/// 0 if it has none.
int idle_timeout_for(const lowered_rule& rule);
int idle_timeout_for(const route_report& route);

/// The idle timeout from the listener's config, if it sets one. Otherwise the OCI listener keeps
/// what was set by hand, raised to what its port's routes need, or else gets the longest.
oci::idle_timeouts idle_timeout_at(const listen_point& point, const port_plan& plan);

/// A port that is passed through has the longest of its listeners'. The result is never 0.
oci::idle_timeouts idle_timeout_of_passed(int port, const port_plan& plan);

/// The hostnames of the port's listeners, if the config sets a timeout for any of them.
std::set<std::string> hostnames_with_timeouts(const port_plan& plan);

} // namespace troupe::rules
