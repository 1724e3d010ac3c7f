#pragma once

#include "actors/runtime/debug_state.hpp"

namespace troupe::views {

struct problem {
  std::string reason;
  /// The problem in words, such as "ResolvedRefs is False for Gateway shop/web (BackendNotFound):
  /// ...".
  std::string text;
};

/// The conditions that someone must act on, less those that only follow from another.
std::vector<problem> problems_in(const std::vector<shown_condition>& conditions);

} // namespace troupe::views
