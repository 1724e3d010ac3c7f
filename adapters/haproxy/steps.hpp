#pragma once

#include <compare>
#include <string>
#include <vector>

namespace troupe::haproxy {

/// One of HAProxy's rules, such as `http-request del-header 'Cookie'`.
struct step {
  std::string action;
  /// When to take the step. An empty condition always holds.
  std::string condition;

  auto operator<=>(const step&) const = default;
};

using steps = std::vector<step>;

} // namespace troupe::haproxy
