#pragma once

#include "messages/boards/report.hpp"

#include <algorithm>

namespace troupe::rules {

/// The Gateway API's last tie-breaks: the older object, and then `namespace/name` as text.
bool is_older(const metadata& one, const metadata& other);
bool is_older(const report_source& one, const report_source& other);

/// Sorts from the oldest. `identity` gives an item's `metadata`, or its `report_source`.
template <class Range, class Identity>
void sort_by_age(Range& items, Identity identity) {
  std::ranges::stable_sort(items, [&](const auto& one, const auto& other) {
    return is_older(identity(one), identity(other));
  });
}

/// The oldest of the objects that `counts` holds for, or null.
template <class Range, class Predicate>
auto oldest_of(const Range& objects, Predicate counts) {
  std::decay_t<decltype(*objects.begin())> oldest;
  for (const auto& each : objects)
    if (counts(*each) && (!oldest || is_older(each->meta, oldest->meta)))
      oldest = each;
  return oldest;
}

} // namespace troupe::rules
