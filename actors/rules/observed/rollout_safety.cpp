#include "actors/rules/observed/rollout_safety.hpp"

#include "actors/rules/observed/backend_health.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

/// The slowest that OCI's writes are known to be.
constexpr duration slowest_write = 20s;
/// The load balancer is read between two writes, and the second has to be accepted.
constexpr duration gap_between_writes = 1s;

rollout_safety assess_delay(duration delay, duration write_budget, int writes) {
  if (delay < writes * write_budget)
    return rollout_safety::unprotected_pods;
  return delay >= writes * write_budget + write_budget / 2 ? rollout_safety::safe
                                                           : rollout_safety::undecided;
}

/// The advice has room to spare, so that one slow write does not move the rule.
duration advised_delay(duration write_budget, int writes) {
  return writes * std::max<duration>(30s, write_budget * 5 / 4);
}

rollout_safety safety_apart_from_hooks(const service_port& target, const backend_supply& supply) {
  const auto found = supply.services.find(target.service);
  if (found == supply.services.end())
    return rollout_safety::undecided;
  const auto& report = *found->second;
  if (supply.nodes)
    return report.serving_nodes ? rollout_safety::nodes_follow_pods : rollout_safety::safe;
  if (!report.stop_delays.contains(target.key()))
    return rollout_safety::undecided;
  return report.publishes_unready_pods && stop_delay_of(target, supply) != no_stop
             ? rollout_safety::unready_pods_are_published
             : rollout_safety::safe;
}

port_facts facts_about(const service_port& target, const service_report& report,
                       const backend_supply& supply) {
  const auto port = target.key();
  port_facts known{.safety_apart_from_hooks = safety_apart_from_hooks(target, supply),
                   .stop_delay = stop_delay_of(target, supply),
                   .reach = reach_of(target, supply),
                   .has_endpoints = !report.ready.at(port).empty()};
  if (report.placements.contains(port))
    known.mode = report.placements.at(port);
  known.is_rolling =
      known.stop_delay > 0s && (report.has_starting_pods || report.leaving.contains(port));
  return known;
}

std::set<std::string> undrained_sets_in(const oci::configuration& observed,
                                        const backend_supply& supply) {
  std::multimap<oci::backend, std::string> sets_by_unready_backend;
  for (const auto& [name, set] : observed.backend_sets)
    for (const auto& each : active_backends(set.backends))
      sets_by_unready_backend.emplace(each, name);
  for (const auto& [key, report] : supply.services)
    for (const auto& [port, pods] : report->ready)
      for (const auto& each : pods)
        sets_by_unready_backend.erase(each);
  return map_to_set(sets_by_unready_backend, [](const auto& each) { return each.second; });
}

bool has_mode(const placeable_rule& rule, const placement_facts& facts, placement_mode mode) {
  return std::ranges::any_of(rule.group.members, [&](const auto& member) {
    return facts.of(member).mode.value_or(rule.mode) == mode;
  });
}

/// From OCI, through the proxy, to each of the rule's Services.
health_state proxy_way_of(const placeable_rule& rule, const placement_facts& facts) {
  auto way = facts.proxy;
  for (const auto& member : rule.group.members)
    way = std::max(way, facts.of(member).reach);
  return way;
}

/// A move may have to wait for a write in flight.
int writes_to_outlast(const placeable_rule& rule) {
  return 1 + rule.writes_to_move;
}

rollout_safety safety_for(const weighted_backend& member, const placeable_rule& rule,
                          const placement_facts& facts) {
  const auto& known = facts.of(member);
  return std::max(known.safety_apart_from_hooks,
                  assess_delay(known.stop_delay, facts.write_budget, writes_to_outlast(rule)));
}

/// The first Service that `Auto` would not have OCI send to, or null.
const weighted_backend* member_at_risk(const placeable_rule& rule, const placement_facts& facts) {
  for (const auto& member : rule.group.members) {
    const auto safety = safety_for(member, rule, facts);
    if (facts.of(member).mode.value_or(rule.mode) == placement_mode::automatic
        && safety != rollout_safety::safe && (safety != rollout_safety::undecided || !rule.has_set))
      return &member;
  }
  return nullptr;
}

/// The shortest among the Pods that `Auto` answers for.
duration shortest_stop_delay(const placeable_rule& rule, const placement_facts& facts) {
  auto delay = no_stop;
  for (const auto& member : rule.group.members)
    if (const auto& known = facts.of(member);
        known.mode.value_or(rule.mode) == placement_mode::automatic)
      delay = std::min(delay, known.stop_delay);
  return delay;
}

/// A rule's drain may wait in the backlog only while that leaves time to move it, should more come.
bool is_drain_too_late(const placeable_rule& rule, const placement_facts& facts) {
  const auto delay = shortest_stop_delay(rule, facts);
  const auto writes_in_delay = delay / facts.write_budget;
  return delay != no_stop && facts.undrained_sets.contains(rule.set_name) && rule.backlog > 1
         && rule.backlog + rule.writes_to_move > writes_in_delay;
}

/// A rule leaves OCI when too many sets need a drain at once, since a policy's write takes all of
/// them out of use.
bool awaits_end_of_rollout(const placeable_rule& rule, const placement_facts& facts) {
  const auto way = proxy_way_of(rule, facts);
  if (rule.is_direct_now)
    return way == health_state::healthy && is_drain_too_late(rule, facts);
  const auto is_rolling = [&](const auto& member) { return facts.of(member).is_rolling; };
  return way != health_state::unhealthy && shortest_stop_delay(rule, facts) != no_stop
         && (facts.undrained_sets.contains(rule.set_name)
             || std::ranges::any_of(rule.group.members, is_rolling));
}

/// One whose share OCI would give to the rule's other Services, while the proxy could take over.
const weighted_backend* member_without_endpoints(const placeable_rule& rule,
                                                 const placement_facts& facts) {
  const auto way = proxy_way_of(rule, facts);
  const auto& members = rule.group.members;
  const auto has_endpoints = [&](const auto& member) { return facts.of(member).has_endpoints; };
  const auto idle = std::ranges::find_if(members, [&](const auto& member) {
    return facts.ports.contains(member.target) && !has_endpoints(member);
  });
  const bool can_move =
      rule.is_direct_now ? way == health_state::healthy : way != health_state::unhealthy;
  return can_move && idle != members.end() && std::ranges::any_of(members, has_endpoints) ? &*idle
                                                                                          : nullptr;
}

} // namespace

duration write_budget_for(duration timed) {
  // Writes take from 14 to 20 s, so the next may be half as long again as the last.
  const auto longest =
      timed == 0s ? slowest_write : std::clamp(slowest_write, timed, timed * 3 / 2);
  return std::chrono::ceil<std::chrono::seconds>(longest) + gap_between_writes;
}

rollout_safety safety_of(const service_port& target, const backend_supply& supply, int writes) {
  return std::max(
      safety_apart_from_hooks(target, supply),
      assess_delay(stop_delay_of(target, supply), write_budget_for(supply.write_time), writes));
}

reason hazard_of(const service_port& target, rollout_safety safety, duration write_budget,
                 int writes) {
  const auto name = to_string(target.service);
  if (safety == rollout_safety::nodes_follow_pods)
    return {cause::nodes_follow_pods, {name}};
  if (safety == rollout_safety::unready_pods_are_published)
    return {cause::unready_pods_published, {name}};
  return {cause::unprotected_pods,
          {name, readiness_gate, std::to_string(writes),
           std::to_string(advised_delay(write_budget, writes) / 1s)}};
}

placement_facts placement_facts_in(const backend_supply& supply, const oci::configuration& observed,
                                   const names& naming) {
  placement_facts facts{.proxy = health_of_proxy(supply, naming),
                        .write_budget = write_budget_for(supply.write_time)};
  for (const auto& [key, report] : supply.services) {
    for (const auto& [port, pods] : report->ready) {
      const service_port target{key, port.number, port.is_udp};
      facts.ports[target] = facts_about(target, *report, supply);
    }
  }
  if (!supply.nodes)
    facts.undrained_sets = undrained_sets_in(observed, supply);
  if (!supply.checks)
    return facts;
  auto& healthy = facts.healthy_sets.emplace();
  for (const auto& [name, set] : observed.backend_sets)
    if (health_of_set(name, observed, supply) == health_state::healthy)
      healthy.insert(name);
  return facts;
}

bool prefers_proxy(const placeable_rule& rule, const placement_facts& facts) {
  return has_mode(rule, facts, placement_mode::proxy) || member_at_risk(rule, facts) != nullptr;
}

std::optional<reason> why_not_direct(const placeable_rule& rule, const placement_facts& facts) {
  const auto way = proxy_way_of(rule, facts);
  // What serves is not given up for a way that is not known to work.
  if (rule.is_direct_now && way != health_state::healthy)
    return {};
  if (has_mode(rule, facts, placement_mode::proxy))
    return reason{cause::placement_is_proxy};
  const auto* member = member_at_risk(rule, facts);
  if (way == health_state::unhealthy || member == nullptr)
    return {};
  return reason{cause::rollout_would_fail,
                {},
                {hazard_of(member->target, safety_for(*member, rule, facts), facts.write_budget,
                           writes_to_outlast(rule))}};
}

bool awaits_proxy_check(const placeable_rule& rule, const placement_facts& facts) {
  return rule.is_direct_now && proxy_way_of(rule, facts) == health_state::unchecked
         && (member_at_risk(rule, facts) != nullptr || is_drain_too_late(rule, facts));
}

std::optional<reason> why_not_direct_yet(const placeable_rule& rule, const placement_facts& facts) {
  if (const auto* idle = member_without_endpoints(rule, facts))
    return reason{cause::share_without_endpoints, {to_string(idle->target.service)}};
  if (awaits_end_of_rollout(rule, facts))
    return reason{cause::awaiting_end_of_rollout};
  return std::nullopt;
}

bool awaits_health_check(const placeable_rule& rule, const placement_facts& facts) {
  const auto has_endpoints = [&](const auto& member) { return facts.of(member).has_endpoints; };
  return facts.healthy_sets && !facts.healthy_sets->contains(rule.set_name) && !rule.is_direct_now
         && has_mode(rule, facts, placement_mode::automatic)
         && proxy_way_of(rule, facts) != health_state::unhealthy
         && std::ranges::any_of(rule.group.members, has_endpoints);
}

} // namespace troupe::rules
