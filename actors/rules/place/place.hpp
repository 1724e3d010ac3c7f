#pragma once

// place: which listeners and routes get the load balancer's scarce slots.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/placement.hpp"

namespace troupe::rules {

/// Ports go to the oldest Gateway, and room as admission.hpp has it. With the fallback proxy on, no
/// HTTP route is kept out: its rules are split.
placement place(std::vector<gateway_input> gateways, const observed_usage& held,
                const names& naming, const oci::limits& limits);

} // namespace troupe::rules
