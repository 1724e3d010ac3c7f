#pragma once

// Which routes get OCI's backend sets and conditions, where no fallback proxy takes the rest.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/placement.hpp"
#include "actors/rules/place/port_plan.hpp"

namespace troupe::rules {

/// What is spoken for.
struct allocation {
  std::set<std::string> sets;
  std::map<int, oci::policy_size> policies;
};

/// Admits each route whole or not at all: first those that OCI serves, so that no edit or newcomer
/// puts one out, and then the oldest. One that does not fit keeps out none of the smaller ones
/// behind it, and if OCI serves it, it keeps the rules that it has. Returns `fixed`, with what they
/// take.
allocation admit_routes(placement& placed, const port_plans& ports, const allocation& fixed,
                        const observed_usage& held, const names& naming, const oci::limits& limits);

} // namespace troupe::rules
