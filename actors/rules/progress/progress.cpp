#include "actors/rules/progress/progress.hpp"

#include "actors/rules/core/reachability.hpp"
#include "actors/rules/place/proxy_needs.hpp"
#include "actors/rules/progress/health_progress.hpp"
#include "actors/rules/progress/listener_readiness.hpp"
#include "actors/rules/progress/policy_progress.hpp"
#include "messages/proxy/listener_header.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

using progress = route_outcome::progress;

/// On a port that is passed through, the proxy must have the listener's certificate, though
/// perhaps not its renewal.
bool has_its_grant(const listen_point& point, const placement& placed) {
  const auto& port = placed.pass_throughs.at(point.port);
  return port.granted.target_port > 0
         && port.granted.client_authorities == port.wanted.client_authorities
         && port.granted.admits_any_client == port.wanted.admits_any_client
         && stem_of(find_or_empty(port.granted.certificates, point.hostname))
                == stem_of(find_or_empty(port.wanted.certificates, point.hostname));
}

void add_listener(gateway_outcome& outcome, const listener& listener,
                  const listener_readiness& oci_listeners, const placement& placed,
                  const failures& known) {
  const auto point = listener.point();
  const auto hosts = hosts_of(outcome.intent, point);
  const auto why = first_failure(oci_listeners.targets_at(hosts), known);
  const bool is_live = (placed.is_passed(point.port)
                            ? oci_listeners.has_port(point.port) && has_its_grant(point, placed)
                            : oci_listeners.is_listening(hosts))
                       && !placed.waiting_listeners.contains(point);
  if (is_live)
    outcome.live_listeners.insert(point);
  if (is_live && find_or_empty(placed.pass_throughs, point.port).is_down)
    outcome.down_listeners.insert(point);
  if (placed.warnings.contains(point))
    outcome.warnings[point] = placed.warnings.at(point);

  // A ListenerSet's failures are not its Gateway's.
  if (!listener.set) {
    outcome.is_met =
        outcome.is_met && is_live && !oci_listeners.awaits_protocol(outcome.intent, point);
    if (!outcome.error)
      outcome.error = why;
  } else if (why && is_live) {
    outcome.warnings[point] = to_string(*why);
  } else if (why) {
    outcome.rejected_listeners[point] = {"PortUnavailable", to_string(*why)};
  }
}

oci::listener_rules without_mark(oci::listener_rules rules) {
  std::erase_if(rules.header_edits, [](const auto& edit) { return edit.name == listener_header; });
  return rules;
}

/// A rule that stays on OCI needs the header edits and redirects of its port's listeners to stay
/// too, and so does a redirect that waits for the proxy.
std::set<std::string> edits_to_keep_for(const std::set<route_tag>& held,
                                        const std::set<std::string>& redirecting_listeners,
                                        const comparison& state) {
  std::set<std::string> targets;
  const auto is_held = [&](const oci::routing_rule& rule) { return held.contains(owner_of(rule)); };
  for (const auto& [name, listener] : state.observed.listeners) {
    const auto set = state.observed.rule_sets.find(name);
    const bool is_needed =
        redirecting_listeners.contains(name)
        || (!held.empty()
            && std::ranges::any_of(rules_in(state.observed, listener.routing_policy), is_held));
    if (set == state.observed.rule_sets.end() || !is_needed)
      continue;
    if (!state.wanted.rule_sets.contains(name))
      targets.insert(oci::target_of(listener));
    else if (!includes(state.wanted.rule_sets.at(name).rules, without_mark(set->second.rules)))
      targets.insert(oci::target_of(set->second));
  }
  return targets;
}

/// The wanted listeners, if OCI has none of ours yet.
std::set<std::string> first_listeners(const comparison& state) {
  if (std::ranges::any_of(state.observed.listeners,
                          [&](const auto& each) { return state.ours.naming.is_ours(each.first); }))
    return {};
  return map_to_set(state.wanted.listeners,
                    [](const auto& each) { return oci::target_of(each.second); });
}

/// And the proxy is healthy, and believes what it is sent.
bool sends_all_to_proxy(const comparison& state, const placement& placed,
                        const backend_supply& supply) {
  const auto is_in_use = [&](const auto& set) { return gets_requests(state.observed, set.first); };
  return placed.stage == fallback_stage::on && placed.pass_throughs.empty()
         && health_of_proxy(supply, state.ours.naming) == health_state::healthy
         && supply.proxy->unmarked_ports.empty() && std::ranges::none_of(placed.sets, is_in_use);
}

} // namespace

exclusions with_waiting_routes(exclusions excluded, const comparison& state,
                               const placement& placed, const backend_supply& supply) {
  const listener_readiness oci_listeners{state};
  const auto kept = policy_rules_to_keep(state, placed);
  for (const auto& [key, route] : placed.routes) {
    // A rule set that is kept waits for just such a route to leave OCI.
    const bool is_awaited = !kept.empty() && !route.policies_beyond_oci.empty();
    if (!route.rejected
        && (oci_listeners.would_expose(route)
            || (!is_awaited && oci_listeners.awaits_policy_rules(route))))
      excluded.backed_off_routes.insert(route.tag);
  }
  const proxy_readiness readiness{state.observed, placed, supply, state.ours.naming};
  const auto held = readiness.routes_to_hold(state);
  excluded.backed_off_routes.insert(held.begin(), held.end());
  excluded.backed_off_targets.merge(
      edits_to_keep_for(held, readiness.listeners_to_keep_redirecting(), state));
  excluded.backed_off_targets.insert(kept.begin(), kept.end());
  if (supply.awaits_firewall)
    excluded.backed_off_targets.merge(first_listeners(state));
  excluded.routes_to_keep_direct = readiness.routes_at_stake();
  excluded.routes_leaving_for_proxy = readiness.routes_leaving(state);
  return excluded;
}

gateway_outcome blank_outcome(const gateway_intent& intent) {
  gateway_outcome outcome;
  outcome.meta.key = intent.meta.key;
  outcome.intent = intent;
  return outcome;
}

gateway_outcome outcome_for(const gateway_intent& intent, const comparison& state,
                            const placement& placed, const failures& known) {
  auto outcome = blank_outcome(intent);
  outcome.error = shared_failure(placed, state, known);
  if (intent.wants != gateway_intent::action::serve) {
    outcome.is_met = !has_unused_parts(state);
    return outcome;
  }

  outcome.rejected_listeners = find_or_empty(placed.rejected_listeners, intent.gateway_key());
  outcome.is_met = settings_writes(state).empty();
  const listener_readiness oci_listeners{state};
  for (const auto& listener : intent.listeners)
    if (!outcome.rejected_listeners.contains(listener.point()))
      add_listener(outcome, listener, oci_listeners, placed, known);
  outcome.has_idle_timeouts = std::ranges::all_of(state.wanted.listeners, [&](const auto& each) {
    const auto present = state.observed.listeners.find(each.first);
    return present != state.observed.listeners.end() && present->second.idle == each.second.idle;
  });
  const bool rejects_a_route =
      std::ranges::any_of(intent.route_index_keys(), [&](const auto& lookup) {
        return std::ranges::any_of(placed.routes, [&](const auto& entry) {
          return entry.second.rejected && entry.second.parents.contains(lookup);
        });
      });
  outcome.is_settled = outcome.rejected_listeners.empty() && !rejects_a_route
                       && endpoint_writes(state, {}).empty() && !next_structural_write(state, {});
  return outcome;
}

void assess_by_routes(gateway_outcome& outcome, const object_set& routes) {
  const auto lookups = map_to_vector(outcome.intent.route_index_keys(),
                                     [](const std::string& each) { return symbol{each}; });
  std::set<progress> states;
  for (const auto& each : routes) {
    const auto& route = static_cast<const route_outcome&>(*each);
    const auto state = route.is_on_its_way() ? progress::pending : route.state;
    if (!states.contains(state) && std::ranges::any_of(lookups, [&](const auto& lookup) {
          return route.parents.contains(lookup);
        }))
      states.insert(state);
  }
  const bool has_failing =
      states.contains(progress::unhealthy) || states.contains(progress::no_proxy);
  outcome.is_settled = outcome.is_settled && !has_failing;
  outcome.is_serving = outcome.is_met && !outcome.live_listeners.empty()
                       && !states.contains(progress::pending)
                       && (!has_failing || states.contains(progress::serving));
}

void assess_by_proxy(gateway_outcome& outcome, const comparison& state, const placement& placed,
                     const backend_supply& supply) {
  const bool awaits_only_routes = outcome.intent.is_unannounced && outcome.is_met
                                  && !outcome.is_serving && !outcome.live_listeners.empty();
  if (!awaits_only_routes || !sends_all_to_proxy(state, placed, supply))
    return;
  const listener_readiness oci_listeners{state};
  const auto is_reached = [&](const lowered_rule& rule) {
    return suits_proxy(rule) && std::ranges::all_of(ports_of(rule), [&](const auto& port) {
             return reach_of(port, supply) == health_state::healthy;
           });
  };
  outcome.is_serving =
      std::ranges::all_of(placed.routes | std::views::values, [&](const placed_route& route) {
        return is_for_proxy(route) && is_loaded(route, *supply.proxy->loaded)
               && oci_listeners.serves(route) && !verdict_of_policies(route, supply)
               && std::ranges::all_of(route.report->rules, is_reached);
      });
}

std::optional<std::string> reason_to_spare(const gateway_intent& intent,
                                           const oci::load_balancer& observed, bool is_shared,
                                           const names& naming, const holder& here) {
  if (!was_created_for(observed, intent.source.uid)
      && !(here.holds(observed) && here.was_made_for(observed, intent.gateway_key())))
    return "it does not carry this Gateway's tag";
  if (observed.has_delete_protection())
    return "it has delete protection";
  if (is_shared)
    return "another Gateway has adopted it";
  for (const auto& [name, listener] : observed.config.listeners)
    if (!naming.is_ours(name))
      return "someone else's listener " + name + " is on it";
  return std::nullopt;
}

} // namespace troupe::rules
