#pragma once

// OCI has no regular expressions, but many that people write test only for equality, a prefix or a
// suffix.

#include "messages/route/match.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::rules {

struct plain_test {
  /// `exact`, `starts_with` or `ends_with`.
  match_type type = match_type::exact;
  std::string text;

  bool operator==(const plain_test&) const = default;
};

/// The test that a pattern comes down to, if any. A pattern with neither `^` nor `$` must match the
/// whole value; one with a single anchor leaves its other end open.
std::optional<plain_test> reduce(std::string_view pattern);

/// The one or two tests of which a path must meet any. `match` is normalized.
std::vector<plain_test> path_tests(const route_match& match);

bool passes(std::string_view text, const plain_test& test);

/// Whether every path that passes `narrow` passes `wide` too.
bool covers(const plain_test& wide, const plain_test& narrow);

/// Whether some path passes both.
bool overlap(const plain_test& one, const plain_test& other);
bool overlap(const std::vector<plain_test>& ones, const std::vector<plain_test>& others);
bool paths_overlap(const route_match& one, const route_match& other);

/// Whether `wide` takes every request that `narrow` would. OCI can test both.
bool shadows(const route_match& wide, const route_match& narrow);

} // namespace troupe::rules
