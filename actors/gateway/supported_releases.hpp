#pragma once

#include <algorithm>
#include <array>
#include <string>

namespace troupe {

/// The releases of the Gateway API that Troupe is tested with. It reads those from v1.2 on.
inline constexpr std::array supported_releases{"v1.6.", "v1.7."};

inline bool is_supported_release(const std::string& release) {
  return std::ranges::any_of(supported_releases,
                             [&](const char* each) { return release.starts_with(each); });
}

} // namespace troupe
