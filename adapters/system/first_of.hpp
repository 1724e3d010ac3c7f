#pragma once

#include <algorithm>
#include <string>

namespace troupe {

/// The first that is not empty, as when a flag wins over a variable and that over a default.
inline std::string first_of(std::initializer_list<std::string> candidates) {
  const auto* found =
      std::ranges::find_if(candidates, [](const auto& each) { return !each.empty(); });
  return found == candidates.end() ? "" : *found;
}

} // namespace troupe
