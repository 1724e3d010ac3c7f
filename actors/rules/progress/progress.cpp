#include "actors/rules/progress/progress.hpp"

#include "actors/rules/compile/proxy_set.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/diff/policy_merge.hpp"
#include "actors/rules/place/place.hpp"
#include "actors/rules/place/proxy_split.hpp"
#include "actors/rules/progress/health_progress.hpp"
#include "actors/rules/progress/listener_readiness.hpp"
#include "actors/rules/progress/policy_progress.hpp"
#include "actors/rules/progress/unconfirmed.hpp"
#include "actors/rules/status/reasons.hpp"
#include "messages/proxy/listener_header.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

using progress = route_outcome::progress;

template <class Map>
std::optional<failure> failure_of(const Map& failures, const std::string& key) {
  const auto found = failures.find(key);
  return found == failures.end() ? std::nullopt : std::optional{found->second};
}

std::optional<failure> first_failure(const std::vector<std::string>& targets,
                                     const failures& known) {
  for (const auto& target : targets)
    if (auto why = failure_of(known.by_target, target))
      return why;
  return std::nullopt;
}

/// The set, and its CA bundle.
std::vector<std::string> targets_of(const std::string& set_name, const comparison& state) {
  const auto& set = state.wanted.backend_sets.at(set_name);
  std::vector targets{oci::target_of(set)};
  if (set.tls)
    for (const auto& name : set.tls->certificate_names())
      targets.push_back(oci::target_of(oci::certificate{name}));
  return targets;
}

/// A failure to write one Service's set is its routes' concern, and one for a single host is
/// that host's. Any other is the Gateway's.
std::optional<failure> shared_failure(const placement& placed, const comparison& state,
                                      const failures& known) {
  auto failures = known.by_target;
  for (const auto& [name, group] : placed.sets)
    for (const auto& target : targets_of(name, state))
      failures.erase(target);
  for (const auto& target : targets_of_hosts(state))
    failures.erase(target);
  return known.overall || failures.empty() ? known.overall : failures.begin()->second;
}

std::optional<failure> own_failure(const placed_route& route, const comparison& state,
                                   const failures& known) {
  for (const auto& [name, group] : route.sets)
    if (auto why = first_failure(targets_of(name, state), known))
      return why;
  return failure_of(known.by_route, route.tag);
}

/// For a route whose rules are in place.
verdict assess_service(const placed_route& route, const comparison& state,
                       const remarks_by_set& remarks, bool has_proxy) {
  if (route.suspension)
    return {progress::suspended, describe(route.suspension)};
  if (remarks.contains(route.tag))
    return {progress::suspended, remarks.at(route.tag)};
  verdict found{progress::serving, {}};
  if (route.report->id().kind == tls_route::type.name && !route.sets.empty())
    found.detail = "it does not look at SNI, so the route gets every connection to its port";
  for (const auto& [name, group] : route.sets) {
    const auto& wanted = state.wanted.backend_sets.at(name);
    const auto& remark = remarks.at(name);
    if (wanted.backends.empty())
      return {progress::no_endpoints,
              remark
                  + (route.report->traits().is_stream() ? ", so its traffic is dropped"
                     : has_proxy                        ? ", so requests get 503"
                                                        : ", so requests get 502")};
    if (!group.identity.empty() && wanted.backends != backends_in(state.observed, name))
      return {progress::catching_up, {}};
    if (!remark.empty())
      found.detail = remark;
  }
  return found;
}

verdict noting_timeout(verdict found, std::optional<int> idle_seconds) {
  if (found.state == progress::serving && idle_seconds)
    found.detail += fmt::format(
        "{}its listener's idle timeout of {} s cuts its own timeout short; see idleTimeoutSeconds",
        found.detail.empty() ? "" : "; and ", *idle_seconds);
  return found;
}

route_outcome outcome_of(const std::string& load_balancer_id, const placed_route& route,
                         verdict reached) {
  route_outcome outcome;
  outcome.meta.key = route_outcome::key_of(route.report->meta.key, load_balancer_id);
  outcome.report = route.report;
  outcome.parents = route.parents;
  outcome.state = reached.state;
  outcome.detail = std::move(reached.detail);
  outcome.proxy_split = describe_split(route);
  outcome.has_direct_rules = !route.report->traits().is_stream() && !route.sets.empty()
                             && route.proxied_rules.size() < route.report->rules.size();
  return outcome;
}

verdict assess_wait(const placed_route& route, const comparison& state) {
  const auto& present = state.observed.backend_sets;
  const bool lacks_a_set = std::ranges::any_of(
      route.sets, [&](const auto& set) { return !present.contains(set.first); });
  if (!lacks_a_set || present.size() < state.limits.backend_sets)
    return {progress::pending, {}};
  return {
      progress::pending,
      fmt::format("OCI holds its limit of {} backend sets, so an old one must go before the new "
                  "one is made; requests to the old one fail meanwhile",
                  state.limits.backend_sets)};
}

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

/// A port goes on serving its routes while it passes to the proxy, or back.
bool changes_ends(const placed_route& route, const placement& placed,
                  const listener_readiness& oci_listeners) {
  const auto ports = route.sizes | std::views::keys;
  return std::ranges::all_of(ports, [&](int port) { return oci_listeners.has_port(port); })
         && std::ranges::any_of(ports,
                                [&](int port) { return placed.pass_throughs.contains(port); });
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

std::set<route_tag> routes_out_of_place(const comparison& state) {
  std::set<route_tag> routes;
  for (const auto& [name, policy] : state.wanted.policies)
    routes.merge(changed_routes(policy.rules, rules_in(state.observed, name)));
  return routes;
}

std::vector<route_outcome> route_outcomes(const std::string& load_balancer_id,
                                          const comparison& state, const placement& placed,
                                          const remarks_by_set& remarks, const failures& known,
                                          const backend_supply& supply) {
  const bool has_proxy = placed.stage == fallback_stage::on;
  const auto out_of_place = routes_out_of_place(state);
  const auto blocking_failure = shared_failure(placed, state, known);
  const listener_readiness oci_listeners{state};
  const auto judge = [&](const placed_route& route) -> verdict {
    if (route.is_turned_away())
      return {progress::turned_away, describe(route.suspension)};
    if (route.rejected)
      return {progress::over_limit, describe(route.rejected)};
    if (const auto why = own_failure(route, state, known))
      return {progress::failed, to_string(*why)};
    if (!out_of_place.contains(route.tag) && oci_listeners.serves(route)
        && !oci_listeners.awaits_routing_policy(route)
        && std::ranges::all_of(route.sets, [&](auto& set) { return is_filled(state, set.first); }))
      return noting_timeout(assess_service(route, state, remarks, has_proxy),
                            oci_listeners.timeout_that_cuts(route));
    const auto why = blocking_failure
                         ? blocking_failure
                         : first_failure(oci_listeners.targets_under(route.hosts), known);
    return why ? verdict{progress::failed, to_string(*why)}
           : has_proxy
               ? verdict{oci_listeners.serves(route) || changes_ends(route, placed, oci_listeners)
                             ? progress::catching_up
                             : progress::pending,
                         {}}
               : assess_wait(route, state);
  };

  const proxy_readiness readiness{state.observed, placed, supply, state.ours.naming};
  const proxy_progress with_proxy{state, placed, supply, readiness};
  const health_progress with_health{state, placed, supply, readiness};
  std::vector<route_outcome> outcomes;
  outcomes.reserve(placed.routes.size());
  for (const auto& [key, route] : placed.routes) {
    auto reached = with_health.amend(route, with_proxy.amend(route, judge(route)));
    if (reached.state == progress::serving)
      reached = verdict_of_policies(route, supply).value_or(reached);
    auto& outcome = outcomes.emplace_back(outcome_of(load_balancer_id, route, reached));
    outcome.rollout_risk = with_health.rollout_risk_of(route);
    outcome.unconfirmed = unconfirmed_need_of(route, placed, state.wanted);
  }
  return outcomes;
}

std::vector<route_outcome> all_routes_failed(const std::string& load_balancer_id,
                                             const std::vector<gateway_input>& gateways,
                                             const failure& why) {
  std::vector<route_outcome> outcomes;
  for (const auto& [key, route] :
       place(gateways, {}, names{}.on(balancer_of(load_balancer_id)), {}).routes)
    outcomes.push_back(outcome_of(load_balancer_id, route, {progress::failed, to_string(why)}));
  return outcomes;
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

void assess_by_routes(gateway_outcome& outcome, const std::vector<route_outcome>& routes) {
  const auto lookups = outcome.intent.route_index_keys();
  std::set<progress> states;
  for (const auto& route : routes)
    if (std::ranges::any_of(lookups,
                            [&](const auto& lookup) { return route.parents.contains(lookup); }))
      states.insert(route.is_on_its_way() ? progress::pending : route.state);
  const bool has_failing =
      states.contains(progress::unhealthy) || states.contains(progress::no_proxy);
  outcome.is_settled = outcome.is_settled && !has_failing;
  outcome.is_serving = outcome.is_met && !outcome.live_listeners.empty()
                       && !states.contains(progress::pending)
                       && (!has_failing || states.contains(progress::serving));
}

void assess_by_proxy(gateway_outcome& outcome, const comparison& state, const placement& placed,
                     const backend_supply& supply) {
  const auto& naming = state.ours.naming;
  if (!outcome.intent.is_unannounced || !outcome.is_met || outcome.is_serving
      || outcome.live_listeners.empty() || placed.stage != fallback_stage::on
      || !placed.pass_throughs.empty() || health_of_proxy(supply, naming) != health_state::healthy
      || !supply.proxy->unmarked_ports.empty() || std::ranges::any_of(placed.sets, [&](auto& set) {
           return gets_requests(state.observed, set.first);
         }))
    return;
  const listener_readiness oci_listeners{state};
  const auto is_reached = [&](const lowered_rule& rule) {
    return suits_proxy(rule) && std::ranges::all_of(ports_of(rule), [&](const auto& port) {
             return reach_of(port, supply) == health_state::healthy;
           });
  };
  outcome.is_serving =
      std::ranges::all_of(placed.routes | std::views::values, [&](const placed_route& route) {
        return is_for_proxy(route) && is_loaded(route, supply.proxy->loaded)
               && oci_listeners.serves(route)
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
