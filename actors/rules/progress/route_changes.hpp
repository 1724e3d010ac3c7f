#pragma once

// Which routes must be judged again, so that one route's change does not cost a verdict on each.

#include "actors/rules/progress/route_judge.hpp"

namespace troupe::rules {

/// All that some outcomes were judged by.
struct outcome_basis {
  shared<placement> placed;
  shared<backend_supply> supply;
  common_grounds common;
};

struct route_changes {
  /// The routes whose outcomes may differ. They point into the newer basis.
  std::vector<const placed_route*> affected;
  /// The keys of the reports of those that have gone.
  std::vector<object_key> gone;
};

route_changes route_changes_between(const outcome_basis& before, const outcome_basis& now);

} // namespace troupe::rules
