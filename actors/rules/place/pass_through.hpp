#pragma once

// The part of place that decides which ports OCI passes through to the fallback proxy. The port's
// first Gateway asks for that. Its listeners are placed as if OCI ended them, so that it always
// can.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/placement.hpp"
#include "actors/rules/place/port_plan.hpp"

namespace troupe::rules {

/// Adds the backend sets that they need to `sets`, and a warning to each listener that asks for it
/// in vain.
std::map<int, pass_through> place_pass_throughs(port_plans& ports, const observed_usage& held,
                                                const names& naming, const oci::limits& limits,
                                                std::set<std::string>& sets);

/// Why a further listener cannot join a port that is passed through. It must not send the port back
/// to OCI, which would interrupt the others.
std::optional<rejection> why_not_on_passed_port(const served_listener& newcomer,
                                                const port_plan& plan, const observed_usage& held);

} // namespace troupe::rules
