#pragma once

#include "actors/rules/resolve/endpoints.hpp"
#include "actors/runtime/context.hpp"

namespace troupe {

/// The Pods of these slices that have our gate: each that may be waiting for it, and the ready ones
/// up to the first that lacks it. A slice outlives its Pods by a moment, so those in `known` still
/// count.
task<rules::pods_by_name> find_gated_pods(context& self, rules::slice_list slices,
                                          rules::pods_by_name known);

} // namespace troupe
