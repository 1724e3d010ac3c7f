#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace troupe {

enum class match_type : std::uint8_t {
  exact,
  /// A prefix of whole path segments.
  prefix,
  regular_expression,
  /// What a regular expression, or a gRPC method match, may come down to.
  starts_with,
  ends_with,
};

/// Such a test of a path looks past its start.
inline bool is_pattern(match_type type) {
  return type == match_type::regular_expression || type == match_type::ends_with;
}

struct value_match {
  std::string name;
  std::string value;
  match_type type = match_type::exact;

  bool operator==(const value_match&) const = default;
};

struct route_match {
  std::string path = "/";
  match_type path_type = match_type::prefix;
  std::vector<value_match> headers;
  std::vector<value_match> query;
  std::string method;

  bool operator==(const route_match&) const = default;
};

} // namespace troupe
