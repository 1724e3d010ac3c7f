#pragma once

// The OCI listeners that a port needs, and whether OCI has room for them.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/port_plan.hpp"

namespace troupe::rules {

/// The fewest that give each host its certificate and its rules.
oci_listener_map oci_listeners_for(const port_plans& ports, const rules_by_host& rules);

/// The name of each virtual hostname that those need.
string_map name_hostnames(const oci_listener_map& oci_listeners, const observed_usage& held,
                          const names& naming);

/// The limit that those would pass, such as "16 listeners".
std::optional<std::string> limit_passed_by(const oci_listener_map& oci_listeners,
                                           const observed_usage& held, const oci::limits& limits);

} // namespace troupe::rules
