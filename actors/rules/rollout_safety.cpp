#include "actors/rules/rollout_safety.hpp"

#include "actors/rules/backend_health.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

/// The slowest that OCI's writes are known to be.
constexpr duration assumed_write_time = 20s;

/// A drain may have to wait for a write in flight, and so takes up to two.
rollout_safety judge_delay(duration delay, duration write_time) {
  const duration write = std::chrono::floor<std::chrono::seconds>(write_time);
  if (delay == 0s || delay < write * 3 / 2)
    return rollout_safety::unprotected_pods;
  return delay >= 2 * (write_time > 0s ? write : assumed_write_time) ? rollout_safety::safe
                                                                     : rollout_safety::undecided;
}

port_facts facts_of(const weighted_backend& member, const placement_facts& facts) {
  const auto found = facts.ports.find(member.target);
  return found == facts.ports.end() ? port_facts{} : found->second;
}

bool has_mode(const placeable_rule& rule, const placement_facts& facts, placement_mode mode) {
  return std::ranges::any_of(rule.group.members, [&](const auto& member) {
    return facts_of(member, facts).mode.value_or(rule.mode) == mode;
  });
}

/// From OCI, through the proxy, to each of the rule's Services.
health_state proxy_way_of(const placeable_rule& rule, const placement_facts& facts) {
  auto way = facts.proxy;
  for (const auto& member : rule.group.members)
    way = std::max(way, facts_of(member, facts).reach);
  return way;
}

/// The first Service that `Auto` would not have OCI send to, or null.
const weighted_backend* member_at_risk(const placeable_rule& rule, const placement_facts& facts) {
  for (const auto& member : rule.group.members) {
    const auto known = facts_of(member, facts);
    if (known.mode.value_or(rule.mode) == placement_mode::automatic
        && known.safety != rollout_safety::safe
        && (known.safety != rollout_safety::undecided || !rule.has_set))
      return &member;
  }
  return nullptr;
}

} // namespace

rollout_safety safety_of(const service_port& target, const backend_supply& supply) {
  const auto found = supply.services.find(target.service);
  if (found == supply.services.end())
    return rollout_safety::undecided;
  const auto& report = *found->second;
  if (supply.nodes)
    return report.serving_nodes ? rollout_safety::nodes_follow_pods : rollout_safety::safe;
  const auto delay = report.stop_delays.find(target.key());
  if (delay == report.stop_delays.end())
    return rollout_safety::undecided;
  if (delay->second != no_stop && report.publishes_unready_pods)
    return rollout_safety::unready_pods_are_published;
  return judge_delay(delay->second, supply.write_time);
}

std::string describe_hazard(const service_port& target, rollout_safety safety) {
  const auto name = to_string(target.service);
  if (safety == rollout_safety::nodes_follow_pods)
    return fmt::format("Service {} needs externalTrafficPolicy: Cluster", name);
  if (safety == rollout_safety::unready_pods_are_published)
    return fmt::format("Service {} must not set publishNotReadyAddresses", name);
  return fmt::format("every Pod of Service {} needs the readiness gate {}, and a preStop hook that "
                     "outlasts two of OCI's writes, such as a sleep of 60 s",
                     name, readiness_gate);
}

placement_facts placement_facts_in(const backend_supply& supply, const oci::configuration& observed,
                                   const names& naming) {
  placement_facts facts{.proxy = health_of_proxy(supply, naming)};
  for (const auto& [key, report] : supply.services) {
    for (const auto& [port, pods] : report->ready) {
      const service_port target{key, port.number, port.is_udp};
      auto& known = facts.ports[target] = {
          {}, safety_of(target, supply), reach_of(target, supply), !pods.empty()};
      if (report->placements.contains(port))
        known.mode = report->placements.at(port);
    }
  }
  if (!supply.checks)
    return facts;
  auto& healthy = facts.healthy_sets.emplace();
  for (const auto& [name, set] : observed.backend_sets)
    if (health_of_set(name, observed, supply) == health_state::healthy)
      healthy.insert(name);
  return facts;
}

std::string why_not_direct(const placeable_rule& rule, const placement_facts& facts) {
  const auto way = proxy_way_of(rule, facts);
  // What serves is not given up for a way that is not known to work.
  if (rule.is_direct_now && way != health_state::healthy)
    return {};
  if (has_mode(rule, facts, placement_mode::proxy))
    return "its placement is Proxy";
  const auto* member = member_at_risk(rule, facts);
  if (way == health_state::unhealthy || member == nullptr)
    return {};
  return "a rollout would fail requests on OCI; to go straight from there, "
         + describe_hazard(member->target, facts_of(*member, facts).safety);
}

bool awaits_proxy_check(const placeable_rule& rule, const placement_facts& facts) {
  return rule.is_direct_now && proxy_way_of(rule, facts) == health_state::unchecked
         && member_at_risk(rule, facts) != nullptr;
}

bool awaits_health_check(const placeable_rule& rule, const placement_facts& facts) {
  const auto has_endpoints = [&](const auto& member) {
    return facts_of(member, facts).has_endpoints;
  };
  return facts.healthy_sets && !facts.healthy_sets->contains(rule.set_name) && !rule.is_direct_now
         && has_mode(rule, facts, placement_mode::automatic)
         && proxy_way_of(rule, facts) != health_state::unhealthy
         && std::ranges::any_of(rule.group.members, has_endpoints);
}

} // namespace troupe::rules
