#pragma once

// A rule that a route keeps in OCI may be gone from its spec. Then only its condition tells where
// it ranks, and which requests it takes.

#include "messages/route/match.hpp"

namespace troupe::rules {

struct outline {
  std::string hostname;
  /// Only its path is set.
  route_match match;
  /// Its tests of headers and query parameters.
  std::size_t value_tests = 0;

  bool operator==(const outline&) const = default;
};

/// Reads what `to_condition` has printed. Any other text stands for every host and path.
outline outline_of(const std::string& condition);

bool is_more_specific(const outline& one, const outline& other);

} // namespace troupe::rules
