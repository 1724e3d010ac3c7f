#pragma once

// What the ports that are passed through make of OCI's configuration, and of the proxy's grant.

#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/place/placement.hpp"
#include "messages/boards/grant_report.hpp"

namespace troupe::rules {

/// `wanted` has every port as OCI would end it. Each that is passed becomes one TCP listener.
void pass_ports_through(oci::configuration& wanted, const placement& placed, const names& naming);

/// The path of each port that has been given one of the proxy's, by the listeners' port.
std::map<int, proxy_path> paths_of_passed_ports(const placement& placed,
                                                const backend_supply& supply, const names& naming);

void add_passed_ports(grant_report& report, const placement& placed,
                      const std::string& load_balancer_id);

} // namespace troupe::rules
