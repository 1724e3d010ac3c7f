#pragma once

#include "messages/kinds/object_ref.hpp"
#include "messages/route/filters.hpp"
#include "messages/route/match.hpp"

namespace troupe {

struct backend_ref {
  object_ref target;
  std::optional<int> port;
  int weight = 1;
  /// Null if it has no filter.
  boxed<header_modifiers> headers;
};

struct route_rule {
  /// Never empty.
  std::vector<route_match> matches{route_match{}};
  std::vector<backend_ref> backends;
  /// Fields of the rule that are set and that OCI cannot honour, such as `filters[0]`.
  std::vector<std::string> unsupported_fields;
  std::vector<header_edit> header_edits;
  std::optional<redirect> redirection;
  std::string name;
  /// Null if it has none, and no timeout.
  boxed<rule_filters> filters;
  /// The first field that the fallback proxy cannot honour either.
  std::string field_beyond_proxy;
};

} // namespace troupe
