#pragma once

// What the rules that go straight to their backends, and their guards, take of one port's policy.

#include "actors/rules/core/overlap_index.hpp"
#include "actors/rules/core/routing_condition.hpp"
#include "actors/rules/place/placement.hpp"
#include "messages/oci/limits.hpp"

namespace troupe::rules {

/// One entry of a port's table, as OCI would have it: as a rule of its own, or as a guard.
struct slot {
  table_entry* entry;
  /// The entry's route, or null.
  placed_route* route;
  route_match match;
  std::vector<plain_test> paths;
  /// OCI has a rule or a guard for it.
  bool is_written = false;

  /// What OCI would test for the entry. It is needed only if some rule may go there.
  void set_match(route_match tested);
  const std::string& host() const { return entry->hostname; }
};

/// Headers are not compared: one may be sent twice, and so meet two tests that look exclusive.
bool may_meet(const slot& one, const slot& other);

/// What one more rule on OCI would add to a port's policy.
struct addition {
  std::set<std::size_t> slots;
  std::set<std::string> guarded_hostnames;
};

struct policy_budget {
  int port = 0;
  std::vector<slot> slots;
  oci::policy_size used;
  std::set<std::string> guarded_hostnames;

  /// It is made when first needed.
  mutable std::optional<overlap_index> overlaps;

  routing_condition condition_of(std::size_t index) const;

  /// Adds what it takes to serve that slot on OCI. Whatever is above it and may meet it needs a
  /// rule of its own, or a guard; the two cost the same. So a rule that does not fit now never
  /// would by coming later. It stops once there are more slots than any policy has room for.
  void add_needs_of(std::size_t index, addition& more, const oci::limits& limits) const;

  /// Lists the slots that `is_listed` holds for.
  overlap_index index_of(bool (*is_listed)(const slot&)) const;

  oci::policy_size used_with(const addition& more) const;
  void reserve(const addition& more);
};

} // namespace troupe::rules
