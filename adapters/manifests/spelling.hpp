#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace troupe::manifests {

/// The closest of `known` that `word` could be a slip for, or nothing.
std::string_view near_miss(std::string_view word, const std::vector<std::string_view>& known);

/// `; did you mean X?`, or nothing.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& known);

/// `a, b or c`.
std::string alternatives(const std::vector<std::string_view>& words);

} // namespace troupe::manifests
