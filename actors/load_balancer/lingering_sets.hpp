#pragma once

#include "actors/rules/comparison.hpp"
#include "actors/rules/endpoints.hpp"
#include "actors/rules/names.hpp"
#include "actors/runtime/context.hpp"

namespace troupe {

/// A route that is held back keeps its old rules, and they lead to sets that no report names any
/// more. Those still carry traffic, so they must follow their pods. This finds each one's Service
/// from its name, and returns the sets as they should be. A weighted set's name leads to no
/// Service, so it stays as it is. The arguments must outlive the call.
task<oci::configuration> follow_lingering_sets(context& self, const oci::configuration& wanted,
                                               const oci::configuration& observed,
                                               const rules::names& naming,
                                               const std::optional<rules::node_addresses>& nodes);

/// Whether a rule in OCI leads to a set that is neither wanted nor `followed`, so that only moving
/// the rule keeps requests from pods that stop.
bool leads_to_unfollowed_set(const rules::comparison& state, const oci::configuration& followed,
                             const rules::names& naming);

} // namespace troupe
