#pragma once

#include <algorithm>
#include <string_view>

namespace troupe::rules::regex {

/// The part of a pattern that has yet to be read.
struct scanner {
  std::string_view rest;

  bool is_at_one_of(std::string_view letters) const {
    return !rest.empty() && letters.find(rest.front()) != std::string_view::npos;
  }

  bool consume(std::string_view start) {
    const bool is_there = rest.starts_with(start);
    if (is_there)
      rest.remove_prefix(start.size());
    return is_there;
  }

  std::string_view take(std::size_t count) {
    const auto taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_any_of(std::string_view letters,
                               std::size_t most = std::string_view::npos) {
    return take(std::min(rest.find_first_not_of(letters), most));
  }

  /// Something must be left.
  char take_one() { return take(1).front(); }
};

} // namespace troupe::rules::regex
