#pragma once

// The limits on what one route may cost the proxy, which all routes share.

#include "actors/rules/resolve/proxy_checks.hpp"
#include "actors/rules/resolve/resolve.hpp"
#include "messages/route/lowered_rule.hpp"

#include <set>

namespace troupe::rules {

struct measured_route {
  /// A limit that the route is past.
  std::optional<reason> excess;
  /// The matches of the resolved rules that fit the limits. With an excess, those are the
  /// smallest.
  std::set<const route_match*> fitting;
  /// The patterns of the matches that fit.
  compiled_patterns patterns;
};

/// It compiles each pattern once, and none after a limit on patterns is reached.
measured_route measure(const std::vector<resolved_rule>& rules);

/// The proxy then tests only the rule's `further_matches`.
bool is_refused_for_size(const lowered_rule& rule);

/// The regular expressions that a normalized match tests.
std::vector<std::string> patterns_in(const route_match& match);

} // namespace troupe::rules
