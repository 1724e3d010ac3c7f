#include "actors/rules/progress/health_progress.hpp"

#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/status/reasons.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace troupe::rules {
namespace {

using progress = route_outcome::progress;

std::string describe_backends(const service_port& target) {
  return fmt::format("Service {} port {}", to_string(target.service), target.port);
}

std::string describe_backends(const backend_group& group) {
  std::vector<std::string> names;
  for (const auto& member : group.members)
    if (!member.is_left_out)
      names.push_back(describe_backends(member.target));
  return join(names, " and ");
}

verdict verdict_on_reach(const service_port& target, health_state reach) {
  if (reach == health_state::unchecked)
    return {progress::catching_up,
            "waiting for the fallback proxy to check " + describe_backends(target)};
  return {progress::unhealthy,
          fmt::format("the fallback proxy's health check fails for every pod of {}; check its "
                      "targetPort, any BackendPolicy or BackendTLSPolicy, and NetworkPolicies",
                      describe_backends(target))};
}

health_state health_in_set(const service_port& target, const std::string& set_name,
                           const backend_supply& supply) {
  if (!supply.checks || !supply.checks->contains(set_name))
    return health_state::unchecked;
  return supply.checks->at(set_name).of(
      destinations_of(target, supply).value_or(destinations{}).backends);
}

} // namespace

health_progress::health_progress(const comparison& state, const placement& placed,
                                 const backend_supply& supply, const proxy_readiness& readiness)
    : state_(state),
      placed_(placed),
      supply_(supply),
      readiness_(readiness),
      proxy_(health_of_proxy(supply, state.ours.naming)),
      sets_to_drain_(count_sets_to_drain()) {}

verdict health_progress::amend(const placed_route& route, verdict so_far) const {
  if (so_far.state != progress::serving && so_far.state != progress::catching_up)
    return so_far;
  const auto on_oci = assess_sets(route);
  if (on_oci && on_oci->state == progress::unhealthy)
    return *on_oci;
  if (auto on_proxy = assess_reach(route, health_state::unhealthy))
    return *on_proxy;
  if (so_far.state != progress::serving)
    return so_far;
  if (auto on_proxy = assess_reach(route, health_state::unchecked))
    return *on_proxy;
  return on_oci && (on_oci->state != progress::serving || so_far.detail.empty()) ? *on_oci : so_far;
}

std::optional<verdict> health_progress::assess_sets(const placed_route& route) const {
  std::optional<verdict> found;
  for (const auto& [name, group] : route.sets) {
    const auto set = state_.observed.backend_sets.find(name);
    if (set == state_.observed.backend_sets.end() || set->second.fails_open
        || set->second.backends.empty())
      continue;
    const auto health = health_of_set(name, state_.observed, supply_);
    if (health == health_state::unhealthy && !route.probes(name, state_.ours.naming))
      return verdict{progress::unhealthy,
                     fmt::format("OCI's health check fails for every backend of {}; check its "
                                 "targetPort, any BackendPolicy, and the security rules",
                                 describe_backends(group))};
    if (health == health_state::unchecked && !is_unreported(name, supply_))
      found = {progress::catching_up, {}};
    else if (health == health_state::unchecked && !found)
      found = {progress::serving, "OCI does not report the health of " + describe_backends(group)};
  }
  return found;
}

std::optional<verdict> health_progress::assess_reach(const placed_route& route,
                                                     health_state wanted) const {
  if (placed_.stage != fallback_stage::on
      || (route.report->traits().is_stream() && route.proxied_rules.empty()))
    return std::nullopt;
  for (std::size_t index = 0; index < route.report->rules.size(); ++index) {
    const auto& rule = route.report->rules[index];
    const bool is_direct = rule.backends && !route.proxied_rules.contains(index);
    if (const auto set = is_direct ? state_.ours.naming.backend_set(*rule.backends) : "";
        is_direct && readiness_.is_served_directly(route.tag, set)
        && (wanted == health_state::unchecked
            || health_of_set(set, state_.observed, supply_) == health_state::healthy
            || is_unreported(set, supply_)))
      continue;
    for (const auto& port : ports_of(rule))
      if (reach_of(port, supply_) == wanted)
        return verdict_on_reach(port, wanted);
  }
  return std::nullopt;
}

std::string health_progress::rollout_risk_of(const placed_route& route) const {
  if (route.rejected)
    return {};
  if (auto risk = risk_within(route, writes_to_drain, "a rollout"); !risk.empty())
    return risk;
  return risk_within(route, 1 + sets_to_drain_,
                     fmt::format("a rollout of {} backend sets at once", sets_to_drain_));
}

/// What follows if the `event` keeps OCI from draining the route's Pods for so many `writes`.
std::string health_progress::risk_within(const placed_route& route, int writes,
                                         const std::string& event) const {
  for (const auto& [name, group] : route.sets) {
    for (const auto& member : group.members) {
      const auto safety = safety_of(member.target, supply_, writes);
      if (member.is_left_out || safety == rollout_safety::safe
          || safety == rollout_safety::undecided)
        continue;
      if (const auto why = why_not_proxied(route, member.target); !why.empty())
        return fmt::format("{} will fail requests, since OCI sends straight to backends that stop "
                           "before it learns of it, and {}. To prevent that, {}",
                           event, why,
                           describe(hazard_of(member.target, safety,
                                              write_budget_for(supply_.write_time), writes)));
    }
  }
  return {};
}

/// Counts the sets with Pods whose rules the proxy would not take if their drains queued up.
int health_progress::count_sets_to_drain() const {
  std::set<std::string> names;
  for (const auto& [key, route] : placed_.routes)
    for (const auto& [name, group] : route.sets)
      for (const auto& member : group.members)
        if (!route.rejected && stop_delay_of(member.target, supply_) != no_stop
            && !why_not_proxied(route, member.target).empty())
          names.insert(name);
  return static_cast<int>(names.size());
}

std::string health_progress::why_not_proxied(const placed_route& route,
                                             const service_port& target) const {
  if (route.report->traits().is_udp())
    return "the fallback proxy does not carry this kind of route";
  if (placed_.stage == fallback_stage::turning_on && placed_.why_proxy_is_off.empty())
    return {};
  if (placed_.stage != fallback_stage::on)
    return "the fallback proxy is not on";
  const auto& placements = supply_.services.at(target.service)->placements;
  if (find_or(placements, target.key(), route.mode) == placement_mode::direct)
    return "its placement is Direct";
  if (route.report->traits().is_stream())
    return route.is_proxied_stream ? "its port has yet to be passed through to the fallback proxy"
                                   : "its port is not passed through to the fallback proxy";
  if (proxy_ == health_state::unhealthy)
    return "the fallback proxy is of no use: "
           + describe_proxy_failure(supply_, supply_.proxy->target);
  if (reach_of(target, supply_) == health_state::unhealthy)
    return "the fallback proxy does not reach them";
  for (const auto& rule : route.report->rules)
    if (rule.proxied && rule.proxied->why_oci_only)
      return describe(rule.proxied->why_oci_only);
  return {};
}

std::map<service_port, health_state>
health_by_port(const placement& placed, const backend_supply& supply, const names& naming) {
  std::map<service_port, health_state> found;
  const auto note = [&](const service_port& port, health_state health) {
    found[port] = std::max(found[port], health);
  };
  for (const auto& [port, has_proxied_rule] : placed.proxy_ports)
    if (has_proxied_rule)
      found.emplace_hint(found.end(), port, reach_of(port, supply));
  for (const auto& [key, route] : placed.routes)
    for (const auto& [name, group] : route.sets)
      if (!route.rejected && !route.probes(name, naming))
        for (const auto& member : group.members)
          note(member.target, health_in_set(member.target, name, supply));
  std::erase_if(found, [&](const auto& each) {
    const auto* const pods = ready_pods_of(each.first, supply);
    return pods == nullptr || pods->empty();
  });
  return found;
}

} // namespace troupe::rules
