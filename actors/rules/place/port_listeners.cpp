#include "actors/rules/place/port_listeners.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/place/timeouts.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

/// Whether someone has given a host's OCI listener what the next wider one lacks.
bool has_own_hand_settings(const listen_point& point, const oci_listener_map& held) {
  const auto& own = held.at(point);
  const auto* const wide = most_specific(held, {point.port, wider(point.hostname)});
  return wide != nullptr && (own.idle != wide->idle || !has_hand_rules_of(*wide, own));
}

bool is_taken(const listen_point& point, const port_plan& plan) {
  return std::ranges::any_of(plan.listeners, [&](const auto& each) {
    return covers(each.spec->hostname, point.hostname);
  });
}

/// A new OCI listener starts with those of the one that its host meets now, so that it is no way
/// round an ALLOW rule.
void keep_hand_settings(oci_listener& needed, const listen_point& point, const port_plan& plan) {
  const auto* const held = most_specific(plan.held, point);
  if (held == nullptr)
    return;
  if (oci::carries_streams(plan.protocol)) {
    needed.proxy_protocol = held->proxy_protocol;
    return;
  }
  needed.rules.by_hand = held->rules.by_hand;
  needed.foreign_rule_sets = held->foreign_rule_sets;
}

std::set<std::string> hostnames_with_settings(int port, const port_plan& plan,
                                              const rules_by_host& rules) {
  auto hostnames = hostnames_with_timeouts(plan);
  hostnames.insert("");
  for (const auto& [point, each] : plan.held)
    if (!oci::carries_streams(plan.protocol) && !point.hostname.empty()
        && has_own_hand_settings(point, plan.held) && is_taken(point, plan))
      hostnames.insert(point.hostname);
  for (const auto& [point, tls] : plan.tls)
    hostnames.insert(point.hostname);
  for (const auto& [point, each] : rules)
    if (point.port == port)
      hostnames.insert(point.hostname);
  return hostnames;
}

/// For a port that is passed through. `compile` makes a TCP listener of it.
oci_listener as_clients_meet_it(int port, const port_plan& plan) {
  oci_listener met{.protocol = plan.protocol, .idle = idle_timeout_of_passed(port, plan)};
  if (plan.tls.contains({port}))
    met.tls = plan.tls.at({port});
  return met;
}

} // namespace

oci_listener_map oci_listeners_for(const port_plans& ports, const rules_by_host& rules) {
  oci_listener_map oci_listeners;
  for (const auto& [port, plan] : ports) {
    if (plan.is_passed) {
      oci_listeners[{port}] = as_clients_meet_it(port, plan);
      continue;
    }
    for (const auto& hostname : widest_first(hostnames_with_settings(port, plan, rules))) {
      const listen_point point{port, hostname};
      oci_listener needed{plan.protocol};
      if (const auto* tls = most_specific(plan.tls, point))
        needed.tls = *tls;
      if (const auto* own_rules = most_specific(rules, point))
        needed.rules = *own_rules;
      needed.idle = idle_timeout_at(point, plan);
      keep_hand_settings(needed, point, plan);
      if (const auto* wide = most_specific(oci_listeners, point);
          wide == nullptr || *wide != needed)
        oci_listeners[point] = std::move(needed);
    }
  }
  return oci_listeners;
}

string_map name_hostnames(const oci_listener_map& oci_listeners, const observed_usage& held,
                          const names& naming) {
  string_map by_hostname;
  std::set<std::string> taken;
  for (const auto& [point, each] : oci_listeners)
    if (!point.hostname.empty())
      taken.insert(by_hostname[point.hostname] =
                       find_or_empty(held.hostname_names, point.hostname));
  for (auto& [hostname, name] : by_hostname)
    if (name.empty())
      name = taken.insert(naming.hostname(hostname)).second ? naming.hostname(hostname)
                                                            : naming.long_hostname(hostname);
  return by_hostname;
}

std::optional<std::string> limit_passed_by(const oci_listener_map& oci_listeners,
                                           const observed_usage& held, const oci::limits& limits) {
  std::set<std::string> hostnames;
  std::size_t rules = 0;
  for (const auto& [point, each] : oci_listeners) {
    if (each.rules.size() > limits.rules_per_rule_set)
      return fmt::format("{} rules in a rule set", limits.rules_per_rule_set);
    rules += each.rules.size();
    if (!point.hostname.empty())
      hostnames.insert(point.hostname);
  }
  if (held.fixed_listeners + oci_listeners.size() > limits.listeners)
    return fmt::format("{} listeners", limits.listeners);
  if (!hostnames.empty() && held.fixed_hostnames + hostnames.size() > limits.hostnames)
    return fmt::format("{} hostnames", limits.hostnames);
  if (rules > 0 && held.fixed_rules + rules > limits.rule_set_rules)
    return fmt::format("{} rules in all rule sets", limits.rule_set_rules);
  return std::nullopt;
}

} // namespace troupe::rules
