#pragma once

#include "actors/rules/diff/diff.hpp"
#include "actors/rules/place/placement.hpp"
#include "actors/runtime/context.hpp"

namespace troupe {

/// The sets that are no longer wanted, but that rules in OCI still lead to.
struct retained_sets {
  /// The sets that follow their pods, as they should be.
  oci::configuration followed;
  /// There are others, so only moving their rules keeps requests from pods that stop.
  bool has_unfollowed = false;

  bool empty() const { return followed.backend_sets.empty() && !has_unfollowed; }
};

using groups_by_set = std::map<std::string, backend_group>;

/// Remembers what each set is made of, since an edit may leave it in use and unnamed.
void note_groups(groups_by_set& known, const rules::placement& placed,
                 const oci::configuration& observed);

/// Such a set must follow its pods unless one write can take it out of use, which cannot be while
/// routes are held back, or while several policies lead to it. A set stays as it is if its rules
/// are free to move to the proxy in time, or its Services cannot be found. The arguments must
/// outlive the call.
task<retained_sets> follow_retained_sets(context& self, const rules::comparison& state,
                                         const rules::placement& placed,
                                         const rules::backend_supply& supply,
                                         const rules::exclusions& excluded,
                                         const groups_by_set& known_groups, bool are_routes_held);

} // namespace troupe
