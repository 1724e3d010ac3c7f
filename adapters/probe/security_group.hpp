#pragma once

#include "adapters/probe/echo_pods.hpp"
#include "adapters/probe/inventory.hpp"
#include "messages/kinds/gateway_config.hpp"

namespace troupe::probe {

/// The rules that the run's traffic needs, by group: its own, and the class's groups of backends.
std::map<std::string, std::set<oci::flow>> flows_needed(const gateway_settings& settings,
                                                        const echo_backends& backends,
                                                        const std::string& own_group_id);

/// Creates a network security group for the run's load balancers, and adds the rules that their
/// traffic needs, to it and to the class's groups of backends. Returns its id.
result<std::string> open_security_group(workspace& work, inventory& stock, const run& self,
                                        const gateway_settings& settings, const std::string& vcn_id,
                                        const echo_backends& backends);

} // namespace troupe::probe
