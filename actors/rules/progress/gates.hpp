#pragma once

// Readiness gates: where each waiting Pod stands on a load balancer, and when its gate may open.

#include "actors/rules/observed/comparison.hpp"
#include "actors/rules/place/placement.hpp"
#include "messages/boards/health_report.hpp"
#include "messages/boards/registration_report.hpp"

namespace troupe::rules {

/// Where each gated Pod stands on the load balancer. While `is_stuck`, a set that no listener leads
/// to holds no gate: OCI does not check it, and the write that would change that may never succeed.
registration_report registrations_in(const comparison& state, const placement& placed,
                                     const backend_supply& supply, bool is_stuck = false);

/// What one load balancer has reported in this term. Each is null if it has not.
struct gate_input {
  std::string load_balancer_id;
  shared<registration_report> registrations;
  shared<health_report> health;
};

struct gate_verdict {
  /// What the first load balancer that holds the gate shut is waiting for. Empty if none does.
  std::string awaited;
  bool is_used = false;
};

/// `services` are those that select the Pod.
gate_verdict assess_gate(const std::string& pod_uid, const std::set<object_key>& services,
                         const std::vector<gate_input>& inputs);

} // namespace troupe::rules
