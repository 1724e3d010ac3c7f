#pragma once

#include "actors/rules/observed/comparison.hpp"
#include "actors/rules/place/placement.hpp"
#include "messages/base/result.hpp"

namespace troupe::rules {

/// The failures that still stand.
struct failures {
  /// One that keeps every write from being made.
  std::optional<failure> overall;
  std::map<std::string, failure> by_target;
  std::map<route_tag, failure> by_route;

  bool operator==(const failures&) const = default;
};

std::optional<failure> first_failure(const std::vector<std::string>& targets,
                                     const failures& known);

/// A failure to write one Service's set is its routes' concern, and one for a single host is
/// that host's. Any other is the Gateway's.
std::optional<failure> shared_failure(const placement& placed, const comparison& state,
                                      const failures& known);

/// That of the route's rules, or of its sets.
std::optional<failure> own_failure(const placed_route& route, const comparison& state,
                                   const failures& known);

} // namespace troupe::rules
