#pragma once

// What writes would do to a load balancer, and what it would then hold.

#include "actors/rules/diff/planned_write.hpp"
#include "actors/rules/observed/comparison.hpp"
#include "messages/oci/balancer.hpp"

#include <array>

namespace troupe::rules {

/// Changes `config` as OCI would. Deleting the load balancer empties it.
void apply(const oci::write& change, oci::configuration& config);

/// How many routes or backends one write changes. At least 1.
std::size_t count_changes(const planned_write& made, const oci::configuration& before);

struct expected_write {
  oci::write change;
  std::size_t changes = 0;
};

struct forecast {
  std::vector<expected_write> writes;
  oci::configuration end_state;
};

/// The writes that would be made if nothing else changed, and OCI refused none.
forecast forecast_for(const comparison& state);

struct slot_count {
  const char* name;
  std::size_t used;
  std::size_t limit;
};

/// What is used of each limit. Of conditions and rules, it counts those in the fullest policy.
std::array<slot_count, 7> count_slots(const oci::configuration& config, const oci::limits& limits);

/// A network load balancer has no routing policies, hostnames or rule sets.
bool has_slots(balancer type, std::string_view name);

} // namespace troupe::rules
