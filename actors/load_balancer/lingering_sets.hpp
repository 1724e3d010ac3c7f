#pragma once

#include "actors/rules/comparison.hpp"
#include "actors/rules/endpoints.hpp"
#include "actors/rules/names.hpp"
#include "actors/runtime/context.hpp"

namespace troupe {

/// The sets that are no longer wanted, but that rules in OCI still lead to.
struct lingering_sets {
  /// Those that follow their pods, as they should be.
  oci::configuration followed;
  /// There are others, so only moving their rules keeps requests from pods that stop.
  bool has_unfollowed = false;
};

/// Such a set must follow its pods unless one write can take it out of use. That cannot be while
/// routes are held back, or while several policies lead to it. No report names it any more, so this
/// finds its Service from its name. A weighted set's name leads to no Service, so it stays as it
/// is. The arguments must outlive the call.
task<lingering_sets> follow_lingering_sets(context& self, const rules::comparison& state,
                                           const std::optional<rules::node_addresses>& nodes,
                                           bool are_routes_held);

} // namespace troupe
