#pragma once

// tune: what BackendPolicies make of each wanted set, and what each policy is told.

#include "actors/rules/compile/fill.hpp"
#include "actors/rules/core/conditions.hpp"
#include "actors/rules/resolve/service_policies.hpp"

namespace troupe::rules {

/// Gives each of `groups`' sets its health check, algorithm and cookie. A setting that cannot apply
/// to a set stays at its default, and is remarked on: were OCI to refuse the set for it, the set's
/// backends would go stale too.
void tune_backend_sets(oci::configuration& wanted,
                       const std::map<std::string, backend_group>& groups,
                       const backend_supply& supply, const oci::configuration& observed,
                       const names& naming, remarks_by_set& remarks);

std::vector<parent_status> status_of(const backend_policy& policy, const policy_context& around,
                                     const entry_filter& is_ours, const observation& seen);

} // namespace troupe::rules
