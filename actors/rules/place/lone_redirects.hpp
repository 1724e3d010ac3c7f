#pragma once

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/placement.hpp"
#include "actors/rules/place/port_plan.hpp"

namespace troupe::rules {

/// OCI itself carries out a redirect that is its listener's only rule, if it can.
rules_by_host place_lone_redirects(placement& placed, const port_plans& ports,
                                   const observed_usage& held, const names& naming,
                                   oci::limits limits);

} // namespace troupe::rules
