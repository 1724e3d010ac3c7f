#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// The closest of `known` that `word` could be a slip for, or nothing.
std::string_view near_miss(std::string_view word, const std::vector<std::string_view>& known);

/// The same, but a part of a name counts too, as `region` does of `oci-region`.
std::string_view likely_name(std::string_view word, const std::vector<std::string_view>& known);

/// `; did you mean X?`, or nothing if `meant` is empty.
std::string did_you_mean(std::string_view meant);

/// The same, of the near miss.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& known);

/// The same, of a path beside one that does not exist.
std::string path_suggestion(const std::string& path);

/// `a, b or c`.
std::string alternatives(const std::vector<std::string_view>& words);

/// The result points into `words`.
std::vector<std::string_view> views_of(const auto& words) {
  return {words.begin(), words.end()};
}

} // namespace troupe
