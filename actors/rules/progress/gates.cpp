#include "actors/rules/progress/gates.hpp"

#include "actors/rules/compile/passed_listeners.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/observed/backend_health.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

void add_backend_ids(registration_report& report, const service_port& target,
                     const std::string& set_name, const comparison& state,
                     const backend_supply& supply) {
  report.services.insert(target.service);
  const auto& members = find_or_empty(supply.services, target.service);
  if (!members || members->gated_pods.empty())
    return;
  const auto& set = state.wanted.backend_sets.at(set_name);
  const auto ready = pods_of(target, supply).value_or(destinations{}).backends;
  for (const auto& [uid, address] : members->gated_pods) {
    auto& entry = report.pods[uid];
    const auto own = ready.lower_bound({address});
    if (own == ready.end() || own->address != address || !has_endpoint(set.backends, *own))
      continue;
    auto& known = entry ? *entry : entry.emplace(registration_report::registration{});
    known.is_pending =
        known.is_pending || !has_endpoint(backends_in(state.observed, set.name), *own);
    if (!set.fails_open)
      known.backend_ids.insert({set.name, address, own->port});
  }
}

/// What the gate awaits from one load balancer. It is nothing if that has no use for the Pod, and
/// empty if it finds it healthy.
std::optional<std::string> awaited_from(const gate_input& input, const std::string& pod_uid,
                                        const std::set<object_key>& services) {
  const auto& told = input.registrations;
  if (!told)
    return "to report";
  if (std::ranges::none_of(services, [&](const auto& key) { return told->services.contains(key); }))
    return std::nullopt;
  const auto* const unregistered = "to register the Pod";
  const auto entry = told->pods.find(pod_uid);
  if (entry == told->pods.end())
    return unregistered;
  const auto& known = entry->second;
  if (!known)
    return std::nullopt;
  if (known->is_pending)
    return unregistered;
  if (known->backend_ids.empty())
    return "";
  if (!input.health || !input.health->pods.contains(pod_uid))
    return "to find the Pod healthy";
  const auto& health = input.health->pods.at(pod_uid);
  return health == oci::healthy ? "" : "to find the Pod healthy: " + health;
}

} // namespace

registration_report registrations_in(const comparison& state, const placement& placed,
                                     const backend_supply& supply, bool is_stuck) {
  registration_report report;
  // kube-proxy sends only to Pods that are ready, so through the nodes no check reaches a gated
  // one.
  if (supply.nodes)
    return report;
  for (const auto& [name, group] : placed.sets) {
    if (is_stuck && !is_reached(state.observed, name))
      continue;
    for (const auto& [target, weight, is_left_out] : group.members)
      if (!is_left_out)
        add_backend_ids(report, target, name, state, supply);
  }
  if (!supply.proxy || !supply.services.contains(supply.proxy->target.service))
    return report;
  auto paths = paths_of_passed_ports(placed, supply, state.ours.naming);
  paths[0] = {state.ours.naming.default_set(), supply.proxy->target};
  // A proxy that OCI cannot reach at all carries nothing that its rollout could break.
  for (const auto& [port, path] : paths)
    if (!backends_in(state.wanted, path.set).empty() && is_reached(state.observed, path.set)
        && health_of_proxy(supply, path) != health_state::unhealthy)
      add_backend_ids(report, path.target, path.set, state, supply);
  return report;
}

gate_verdict assess_gate(const std::string& pod_uid, const std::set<object_key>& services,
                         const std::vector<gate_input>& inputs) {
  gate_verdict verdict;
  for (const auto& input : inputs) {
    const auto awaited = awaited_from(input, pod_uid, services);
    if (awaited && !awaited->empty())
      return {"load balancer " + input.load_balancer_id + " " + *awaited, true};
    verdict.is_used = verdict.is_used || awaited;
  }
  return verdict;
}

} // namespace troupe::rules
