#pragma once

// What a load balancer is created with. OCI's create call takes every kind of child but routing
// policies, so the HTTP listeners come without theirs, and send everything to the fallback proxy.

#include "actors/rules/compile/desired_state.hpp"

namespace troupe::rules {

/// As much of the desired state as the create call takes, and may safely serve at once. `known` has
/// `serving`, and nothing observed.
oci::configuration first_children(const snapshot& known);

} // namespace troupe::rules
