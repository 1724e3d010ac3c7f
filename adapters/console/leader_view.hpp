#pragma once

#include "actors/runtime/runtime.hpp"
#include "adapters/json/writer.hpp"
#include "messages/base/replica_facts.hpp"

namespace troupe::console {

/// Who leads, as far as this replica can tell. The Lease alone does not say: it goes on naming a
/// holder that has died or is cut off.
class leader_view {
public:
  leader_view(const runtime& replica, std::string own_identity, wall_time now);

  bool leads() const { return leads_; }
  /// The Lease, or null unless its holder is known to lead.
  const shared<lease>& held() const { return held_; }
  /// If not, another replica may lead without this one knowing.
  bool is_known() const { return held_ || can_reach_lease_; }

  /// Empty if there is a leader.
  std::string why_no_leader() const;
  /// Says whose work the timelines, counts and batches show.
  std::string history_note() const;

  json::value encode_leader() const;
  json::value encode_failover() const;

private:
  std::string own_identity_;
  bool leads_;
  bool can_reach_lease_ = false;
  lease_debug_state shown_;
  shared<lease> held_;
};

} // namespace troupe::console
