#include "actors/rules/progress/listener_readiness.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/diff/listener_writes.hpp"
#include "actors/rules/place/timeouts.hpp"
#include "messages/oci/write.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

bool is_under(const listen_point& point, const listen_point& wide) {
  return point.port == wide.port && covers(wide.hostname, point.hostname);
}

bool is_less_secure(const oci_listener& observed, const oci_listener& wanted) {
  return wanted.tls && (!observed.tls || observed.tls->verify_depth < wanted.tls->verify_depth);
}

} // namespace

host_set hosts_of(const gateway_intent& intent, const listen_point& point) {
  host_set hosts{{point.port, point.hostname}};
  for (const auto& each : find_or_empty(intent.terminations, point).certificates)
    hosts.insert({point.port, each.hostname});
  return hosts;
}

std::set<std::string> targets_of_hosts(const comparison& state) {
  std::set<std::string> targets;
  std::set<std::string> common;
  for (const auto& [name, listener] : state.wanted.listeners)
    for (auto& target : targets_of(listener))
      (listener.hostnames.empty() ? common : targets).insert(std::move(target));
  std::erase_if(targets, [&](const auto& target) { return common.contains(target); });
  return targets;
}

listener_readiness::listener_readiness(const comparison& state)
    : state_(state),
      wanted_(oci_listeners_in(state.wanted, state.ours.naming)),
      observed_(oci_listeners_in(state.observed, state.ours.naming)) {
  for (const auto& [name, listener] : state.observed.listeners)
    if (rules::awaits_routing_policy(listener, state.observed, state.ours.naming)
        && state.wanted.listeners.contains(name))
      ports_without_policy_.insert(listener.port);
  const auto& naming = state.ours.naming;
  for (const auto& [point, each] : observed_)
    if (const auto* const wanted =
            find_or_null(state.wanted.rule_sets, naming.policy_rule_set(point.port));
        wanted != nullptr
        && !includes(policy_rules_on(point.port, state.observed, naming), wanted->rules))
      ports_awaiting_rules_.insert(point.port);
}

bool listener_readiness::is_listening(const host_set& hosts) const {
  return std::ranges::all_of(hosts, [&](const listen_point& point) { return is_listening(point); });
}

bool listener_readiness::awaits_protocol(const gateway_intent& intent,
                                         const listen_point& point) const {
  const auto* const wanted = most_specific(wanted_, point);
  const auto* const observed = most_specific(observed_, point);
  if (wanted == nullptr || observed == nullptr || wanted->protocol == observed->protocol)
    return false;
  // With no option, routes choose between HTTP and GRPC, and their own status tells of that.
  return observed->protocol == oci::http2_protocol
         || !find_or_empty(intent.terminations, point).protocol.empty();
}

bool listener_readiness::serves(const placed_route& route) const {
  const bool has_filters = std::ranges::any_of(route.report->rules, [](const auto& rule) {
    return rule.redirection || !rule.header_edits.empty();
  });
  const auto needed = idle_timeout_for(*route.report);
  const auto waits_long_enough = [&](const listen_point& point) {
    return idle_seconds_of(*most_specific(observed_, point))
           >= std::min(needed, idle_seconds_of(*most_specific(wanted_, point)));
  };
  return std::ranges::all_of(route.hosts, [&](const listen_point& point) {
    return lets_through(point) && waits_long_enough(point)
           && (!has_filters || has_all_rules_under(point));
  });
}

bool listener_readiness::awaits_routing_policy(const placed_route& route) const {
  return !route.sets.empty() && std::ranges::any_of(route.hosts, [&](const listen_point& point) {
    return ports_without_policy_.contains(point.port);
  });
}

std::optional<int> listener_readiness::timeout_that_cuts(const placed_route& route) const {
  std::int64_t longest_ms = 0;
  for (const auto& rule : route.report->rules)
    if (rule.proxied)
      longest_ms = std::max(longest_ms, rule.proxied->timeout_ms);
  for (const auto& point : route.hosts)
    if (const auto* listener = most_specific(wanted_, point);
        listener != nullptr && std::int64_t{1000} * idle_seconds_of(*listener) < longest_ms)
      return idle_seconds_of(*listener);
  return std::nullopt;
}

bool listener_readiness::would_expose(const placed_route& route) const {
  if (are_as_wanted_)
    return false;
  const bool has_edits = std::ranges::any_of(
      route.report->rules, [](const auto& rule) { return !rule.header_edits.empty(); });
  return std::ranges::any_of(route.hosts, [&](const listen_point& point) {
    const auto* const wanted = most_specific(wanted_, point);
    const auto* const observed = most_specific(observed_, point);
    return wanted != nullptr && observed != nullptr
           && (is_less_secure(*observed, *wanted)
               || (has_edits
                   && !std::ranges::includes(observed->rules.header_edits,
                                             wanted->rules.header_edits)));
  });
}

bool listener_readiness::awaits_policy_rules(const placed_route& route) const {
  return !ports_awaiting_rules_.empty()
         && std::ranges::any_of(route.hosts, [&](const listen_point& point) {
              return ports_awaiting_rules_.contains(point.port)
                     && most_specific(observed_, point) != nullptr;
            });
}

std::vector<std::string> listener_readiness::targets_at(const host_set& hosts) const {
  std::vector<std::string> targets;
  for (auto point : hosts) {
    while (!wanted_.contains(point) && !point.hostname.empty())
      point.hostname = wider(point.hostname);
    if (wanted_.contains(point))
      append(targets,
             targets_of(state_.wanted.listeners.at(state_.ours.naming.for_listener(point))));
  }
  return targets;
}

std::vector<std::string> listener_readiness::targets_under(host_set hosts) const {
  for (const auto& [point, each] : wanted_)
    if (std::ranges::any_of(hosts,
                            [&narrow = point](const auto& wide) { return is_under(narrow, wide); }))
      hosts.insert(point);
  return targets_at(hosts);
}

bool listener_readiness::is_listening(const listen_point& point) const {
  const auto* const wanted = most_specific(wanted_, point);
  const auto* const observed = most_specific(observed_, point);
  return wanted != nullptr && observed != nullptr && end_tls_alike(*wanted, *observed);
}

/// Someone else's redirect that is yet to be added makes no difference.
bool listener_readiness::lets_through(const listen_point& point) const {
  if (!is_listening(point))
    return false;
  const auto& wanted = *most_specific(wanted_, point);
  const auto& observed = *most_specific(observed_, point);
  return wanted.protocol == observed.protocol && wanted.backend_set == observed.backend_set
         && includes(wanted.rules, observed.rules)
         && wanted.rules.header_edits == observed.rules.header_edits;
}

bool listener_readiness::has_all_rules_under(const listen_point& wide) const {
  const auto has_rules = [&](const listen_point& point) {
    return most_specific(wanted_, point)->rules == most_specific(observed_, point)->rules;
  };
  for (const auto* oci_listeners : {&wanted_, &observed_})
    for (const auto& [point, each] : *oci_listeners)
      if (is_under(point, wide) && !has_rules(point))
        return false;
  return has_rules(wide);
}

} // namespace troupe::rules
