#pragma once

// The part of place that splits rules between OCI and the fallback proxy. What no rule of OCI's
// takes reaches the proxy, which has the whole table. So the one danger is a rule on OCI that takes
// a request meant for a higher one on the proxy; a guard ahead of it prevents that.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/placement.hpp"
#include "actors/rules/place/port_plan.hpp"

namespace troupe::rules {

/// Leaves on OCI each rule that it serves exactly, that its placement allows there, and that it has
/// room for, guards included: first those that it holds now, and then the oldest. `sets` are those
/// that are spoken for, and it adds to them.
void split_rules(placement& placed, const port_plans& ports, const observed_usage& held,
                 const names& naming, const oci::limits& limits, std::set<std::string>& sets);

} // namespace troupe::rules
