#include "actors/rules/place/timeouts.hpp"

#include "actors/rules/core/hostnames.hpp"

#include <algorithm>

namespace troupe::rules {

int idle_timeout_for(const lowered_rule& rule) {
  if (!rule.proxied || rule.proxied->timeout_ms == 0)
    return 0;
  return static_cast<int>(
      std::min<std::int64_t>((rule.proxied->timeout_ms / 1000) + 1, oci::longest_idle_seconds));
}

int idle_timeout_for(const route_report& route) {
  int longest = 0;
  for (const auto& rule : route.rules)
    longest = std::max(longest, idle_timeout_for(rule));
  return longest;
}

oci::idle_timeouts idle_timeout_at(const listen_point& point, const port_plan& plan) {
  // Hosts that no listener takes have the first one's, which saves an OCI listener.
  const auto* owner = &plan.listeners.front();
  bool is_taken = false;
  for (const auto& each : plan.listeners) {
    if (covers(each.spec->hostname, point.hostname)
        && (!is_taken || covers(owner->spec->hostname, each.spec->hostname))) {
      owner = &each;
      is_taken = true;
    }
  }
  const auto standard = oci::idle_timeouts::defaults_for(balancer::load_balancer, plan.protocol);
  const auto given = owner->idle_timeout();
  if (given.value_or(0) > 0)
    return oci::idle_timeouts{given.value_or(0)}.less(standard);
  const auto* const held = most_specific(plan.held, point);
  const auto kept = given || held == nullptr ? 0 : held->idle.connections;
  if (kept == 0)
    return {oci::longest_idle_seconds};
  return oci::idle_timeouts{std::max(kept, plan.longest_route_timeout)}.less(standard);
}

oci::idle_timeouts idle_timeout_of_passed(int port, const port_plan& plan) {
  int longest = 0;
  if (plan.listeners.front().spec->served_by == balancer::load_balancer) {
    auto hostnames = hostnames_with_timeouts(plan);
    hostnames.insert("");
    for (const auto& [point, each] : plan.held)
      if (each.idle != plan.held.begin()->second.idle)
        hostnames.insert(point.hostname);
    for (const auto& hostname : hostnames)
      longest =
          std::max(longest, idle_timeout_at({port, hostname}, plan).seconds_for(plan.protocol));
    return {longest};
  }
  const auto kept = find_or_empty(plan.held, {port}).idle.connections;
  const auto usual =
      oci::idle_timeouts::defaults_for(balancer::network, oci::tcp_protocol).connections;
  for (const auto& each : plan.listeners) {
    const auto given = each.idle_timeout().value_or(kept);
    longest = std::max(longest, given > 0              ? given
                                : each.spec->is_http() ? oci::longest_network_idle_seconds
                                                       : usual);
  }
  return {longest};
}

std::set<std::string> hostnames_with_timeouts(const port_plan& plan) {
  std::set<std::string> hostnames;
  if (std::ranges::any_of(plan.listeners,
                          [](const auto& each) { return each.idle_timeout().has_value(); }))
    for (const auto& each : plan.listeners)
      hostnames.insert(each.spec->hostname);
  return hostnames;
}

} // namespace troupe::rules
