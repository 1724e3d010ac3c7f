#pragma once

#include "messages/base/object.hpp"

namespace troupe {

/// Which rule of which route, for the proxy's logs and metrics.
struct rule_origin {
  /// HTTPRoute or GRPCRoute. It is empty if there is no route.
  std::string kind;
  object_key route;
  std::size_t index = 0;
  /// Empty if the rule has no name.
  std::string name;

  bool operator==(const rule_origin&) const = default;
};

} // namespace troupe
