#pragma once

// How far a load balancer has come, for each Gateway on it.

#include "actors/rules/diff/diff.hpp"
#include "actors/rules/observed/holder.hpp"
#include "actors/rules/place/placement.hpp"
#include "actors/rules/progress/route_judge.hpp"
#include "messages/base/object_set.hpp"
#include "messages/boards/gateway_outcome.hpp"

namespace troupe::rules {

/// Adds the routes whose rules must wait: for the fallback proxy, or because requests would reach
/// them without the TLS or the header edits that they are meant to have. It adds the listeners and
/// rule sets that their old rules rely on.
exclusions with_waiting_routes(exclusions excluded, const comparison& state,
                               const placement& placed, const backend_supply& supply);

/// An outcome that says nothing yet.
gateway_outcome blank_outcome(const gateway_intent& intent);

gateway_outcome outcome_for(const gateway_intent& intent, const comparison& state,
                            const placement& placed, const failures& known);

/// Sets `is_serving`, and amends `is_settled`, by how the Gateway's own routes fare. `routes`
/// are the outcomes of all that are on the load balancer.
void assess_by_routes(gateway_outcome& outcome, const object_set& routes);

/// Sets `is_serving` for a new Gateway whose routes the fallback proxy serves, though their rules
/// have yet to move to OCI.
void assess_by_proxy(gateway_outcome& outcome, const comparison& state, const placement& placed,
                     const backend_supply& supply);

/// Why a load balancer must survive an intent to destroy it, if it must.
std::optional<std::string> reason_to_spare(const gateway_intent& intent,
                                           const oci::load_balancer& observed, bool is_shared,
                                           const names& naming, const holder& here);

} // namespace troupe::rules
