#include "adapters/views/problems.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::views {

std::vector<problem> problems_in(const std::vector<shown_condition>& conditions) {
  const auto has_cause = [&](const shown_condition& effect) {
    return effect.state.type == "Programmed"
           && std::ranges::any_of(conditions, [&](const shown_condition& other) {
                return other.is_problem && other.scope == effect.scope && &other != &effect
                       && other.state.status == truth::no;
              });
  };
  std::vector<problem> found;
  for (const auto& each : conditions)
    if (const auto& state = each.state; each.is_problem && !has_cause(each))
      found.push_back(
          {state.reason, fmt::format("{} is {}{} ({}): {}", state.type, to_string(state.status),
                                     each.scope.empty() ? "" : " for " + each.scope, state.reason,
                                     state.message)});
  return found;
}

} // namespace troupe::views
