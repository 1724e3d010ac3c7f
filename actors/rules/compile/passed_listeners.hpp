#pragma once

// What the ports that are passed through make of OCI's configuration, and of the proxy's grant.

#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/place/placement.hpp"
#include "messages/boards/grant_report.hpp"

namespace troupe::rules {

/// Adds their sets, one TCP listener for each that is passed, and a probe for each that is to be.
void pass_ports_through(oci::configuration& wanted, const placement& placed, const names& naming);

/// Adds a set with no backends yet, for a listener that sends it everything.
oci::backend_set& add_stream_set(oci::configuration& wanted, const std::string& name,
                                 const names& naming);

/// The path of each port that has been given one of the proxy's, by the listeners' port.
std::map<int, proxy_path> paths_of_passed_ports(const placement& placed,
                                                const backend_supply& supply, const names& naming);

void add_passed_ports(grant_report& report, const placement& placed,
                      const std::string& load_balancer_id);

} // namespace troupe::rules
