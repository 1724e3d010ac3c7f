#pragma once

// `placement`: whether a rule that OCI could serve goes straight to its backends. OCI learns of a
// Pod's end a write or two late, and the proxy at once.

#include "actors/rules/observed/names.hpp"
#include "actors/rules/observed/supply.hpp"
#include "messages/route/reason.hpp"

namespace troupe::rules {

enum class rollout_safety : std::uint8_t {
  safe,
  /// The Service's Pods' delay is only just enough, or it has no Pod to judge by. Its rules stay
  /// where they are, so that they do not move to and fro.
  undecided,
  unprotected_pods,
  unready_pods_are_published,
  nodes_follow_pods,
};

/// A drain may have to wait for a write in flight.
inline constexpr int writes_to_drain = 2;

/// The time to allow for each write, in whole seconds. `timed` is 0 until one has been seen.
duration write_budget_for(duration timed);

/// A Pod's preStop hook must outlast that many `writes`.
rollout_safety safety_of(const service_port& target, const backend_supply& supply, int writes);

/// Why OCI would send requests to backends that have gone, and what would end that.
reason hazard_of(const service_port& target, rollout_safety safety, duration write_budget,
                 int writes);

/// What bears on placement, for one Service port.
struct port_facts {
  std::optional<placement_mode> mode;
  rollout_safety safety_apart_from_hooks = rollout_safety::undecided;
  duration stop_delay = no_stop;
  health_state reach = health_state::healthy;
  bool has_endpoints = false;
  /// Protected Pods are starting or stopping.
  bool is_rolling = false;

  bool operator==(const port_facts&) const = default;
};

/// What bears on placement, for a whole load balancer. It changes far less often than endpoints do.
struct placement_facts {
  std::map<service_port, port_facts, by_identity> ports;
  health_state proxy = health_state::healthy;
  /// The sets that OCI finds healthy. It is unset where nothing is checked.
  std::optional<std::set<std::string>> healthy_sets;
  /// The sets that send to a backend which is no longer ready.
  std::set<std::string> undrained_sets;
  duration write_budget = write_budget_for(0s);

  const port_facts& of(const weighted_backend& member) const {
    return find_or_empty(ports, member.target);
  }
  bool is_proxy_down() const { return proxy == health_state::unhealthy; }

  bool operator==(const placement_facts&) const = default;
};

placement_facts placement_facts_in(const backend_supply& supply, const oci::configuration& observed,
                                   const names& naming);

/// A rule that OCI could serve, and that the proxy could too.
struct placeable_rule {
  const backend_group& group;
  const std::string& set_name;
  /// For the Services whose BackendPolicy does not say.
  placement_mode mode;
  bool has_set = false;
  bool is_direct_now = false;
  /// What it takes to move every rule of the load balancer to the proxy: a write for each port.
  int writes_to_move = 1;
  /// How many drains and moves the load balancer has yet to write.
  int backlog = 0;
};

/// Whether `placement` would have the proxy serve the rule, were it sure to be reached.
bool prefers_proxy(const placeable_rule& rule, const placement_facts& facts);

/// Why the proxy is to serve the rule, if it is.
std::optional<reason> why_not_direct(const placeable_rule& rule, const placement_facts& facts);

/// Whether the rule would leave OCI now, if only the proxy's checks had been heard of.
bool awaits_proxy_check(const placeable_rule& rule, const placement_facts& facts);

/// Why the proxy is to serve it for now, though it keeps its room on OCI.
std::optional<reason> why_not_direct_yet(const placeable_rule& rule, const placement_facts& facts);

/// Whether the proxy is to go on serving it until OCI has found its set healthy.
bool awaits_health_check(const placeable_rule& rule, const placement_facts& facts);

} // namespace troupe::rules
