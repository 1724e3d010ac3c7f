#pragma once

// The first part of place: gives out the ports, and chooses where each one ends. Every port is
// planned twice, as OCI would serve it and as the fallback proxy would, and the two are compared.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/placement.hpp"
#include "actors/rules/place/port_plan.hpp"

namespace troupe::rules {

/// `gateways` are sorted from the oldest. Adds to `placed` the listeners that are refused or must
/// wait, OCI's certificates, and the ports that are passed through.
port_plans place_ports(placement& placed, const std::vector<gateway_input>& gateways,
                       const observed_usage& held, const names& naming, const oci::limits& limits);

} // namespace troupe::rules
