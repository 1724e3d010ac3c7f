#pragma once

// The rules that might have served a request, and why each did not.

#include "actors/rules/core/http_request.hpp"
#include "actors/rules/place/placement.hpp"

namespace troupe::rules {

/// The smaller, the nearer the miss.
struct distance {
  bool is_other_host = false;
  std::size_t tests_failed = 0;
  /// How much of the request's path follows what the two share, which puts a typing error first.
  std::size_t path_unshared = 0;

  auto operator<=>(const distance&) const = default;
};

struct candidate {
  route_id route;
  std::size_t rule = 0;
  std::string match;
  std::string reason;
  distance missed_by;
};

/// One request at one port of one Gateway.
struct candidate_search {
  const http_request& request;
  const gateway_input& gateway;
  const placement& placed;
  /// The Gateway's own entries in the port's table.
  const std::vector<const table_entry*>& entries;
  /// The entry that takes the request, or the end.
  std::vector<const table_entry*>::const_iterator winner;
};

/// The rules that rank above the winner, those that match but rank below it, and those that match
/// but never reached the table. The nearest miss comes first.
std::vector<candidate> losers_of(const candidate_search& search);

} // namespace troupe::rules
