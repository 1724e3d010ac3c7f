#pragma once

// Without the fallback proxy, a route that is refused has no rules, so a broader route would take
// its requests. Guards ahead of that one fail them instead. Where no guard can, a new route's rule
// is suspended. A route that serves keeps the requests, since no refused route may put it out.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/placement.hpp"

namespace troupe::rules {

struct refusal_guard {
  table_entry entry;
  /// How many entries that are not rejected come before it.
  std::size_t position = 0;
  oci::policy_size size;
  bool is_widened = false;
  /// Only a refused route's status can say that its guards fail more requests than they must.
  bool may_widen = true;
  /// Where the rules start that are to be suspended if it has no room. Unset if none are.
  std::optional<std::size_t> suspends_from;
};

struct refusal_guards {
  std::vector<refusal_guard> guards;
  oci::policy_size size;
  /// What those that are left out would take.
  oci::policy_size lacking;
  /// How the guards of some routes fall short, by their keys.
  std::map<object_key, std::set<cause>> shortfalls;
  /// Why some rules are suspended in a guard's stead, by their positions.
  std::map<std::size_t, reason> suspensions;
};

/// For the matches that OCI cannot test, and the routes that are rejected or whose rules OCI
/// refuses; the port's table still has them. Where exact guards do not fit beside what is `used`,
/// they test only the start of the path, and so fail some of the broader route's requests too, but
/// never all that one of its rules takes.
refusal_guards guards_for_refused(const placement& placed, int port, oci::policy_size used,
                                  const observed_usage& held, const names& naming,
                                  const oci::limits& limits);

/// For each of these two, the table has lost the entries of the rejected routes.
void suspend_rules(route_table& table, const refusal_guards& made);
void insert_guards(route_table& table, std::vector<refusal_guard> guards);

} // namespace troupe::rules
