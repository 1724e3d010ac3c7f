#include "actors/rules/progress.hpp"

#include "actors/rules/policy_merge.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

using progress = route_outcome::progress;

struct verdict {
  progress state;
  std::string detail;
};

template <class Map>
std::optional<failure> failure_of(const Map& failures, const std::string& key) {
  const auto found = failures.find(key);
  return found == failures.end() ? std::nullopt : std::optional{found->second};
}

bool is_listening(const comparison& state, int port) {
  const auto name = state.ours.naming.for_port(port);
  const auto wanted = state.wanted.listeners.find(name);
  const auto present = state.observed.listeners.find(name);
  return wanted != state.wanted.listeners.end() && present != state.observed.listeners.end()
         && wanted->second == present->second;
}

/// A failure to write one Service's set is its routes' concern. Any other is the Gateway's.
std::optional<failure> shared_failure(const placement& placed, const troubles& known) {
  auto failures = known.by_target;
  for (const auto& [name, backend] : placed.sets)
    failures.erase(oci::target_of(oci::backend_set{name}));
  return known.overall || failures.empty() ? known.overall : failures.begin()->second;
}

std::optional<failure> own_failure(const placed_route& route, const troubles& known) {
  for (const auto& [name, backend] : route.sets)
    if (auto why = failure_of(known.by_target, oci::target_of(oci::backend_set{name})))
      return why;
  return failure_of(known.by_route, route.tag);
}

verdict judge_endpoints(const placed_route& route, const comparison& state,
                        const endpoints_by_set& ready) {
  verdict found{progress::serving, {}};
  for (const auto& [name, backend] : route.sets) {
    const auto held = state.wanted.backend_sets.at(name).backends.size();
    if (held == 0)
      return {progress::no_endpoints,
              fmt::format("Service {} has no ready IPv4 endpoint for port {}, so requests get 502",
                          to_string(backend.service), backend.port)};
    if (const auto all = ready.find(name); all != ready.end() && all->second.size() > held)
      found.detail = fmt::format("its limit of {} backends leaves out some endpoints of Service {}",
                                 state.limits.backends, to_string(backend.service));
  }
  return found;
}

route_outcome outcome_of(const std::string& load_balancer_id, const placed_route& route,
                         verdict reached) {
  route_outcome outcome;
  outcome.meta.key = route_outcome::key_of(route.report->meta.key, load_balancer_id);
  outcome.report = route.report;
  outcome.gateways = route.gateways;
  outcome.state = reached.state;
  outcome.detail = std::move(reached.detail);
  return outcome;
}

verdict judge_wait(const placed_route& route, const comparison& state) {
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

} // namespace

std::set<route_tag> routes_out_of_place(const comparison& state) {
  std::set<route_tag> routes;
  for (const auto& [name, policy] : state.wanted.policies)
    routes.merge(changed_routes(policy.rules, rules_in(state.observed, name)));
  return routes;
}

std::vector<route_outcome> route_outcomes(const std::string& load_balancer_id,
                                          const comparison& state, const placement& placed,
                                          const endpoints_by_set& ready, const troubles& known) {
  const auto out_of_place = routes_out_of_place(state);
  const auto hindrance = shared_failure(placed, known);
  const auto judge = [&](const placed_route& route) -> verdict {
    if (route.refusal)
      return {progress::over_limit, *route.refusal};
    if (const auto why = own_failure(route, known))
      return {progress::failed, to_string(*why)};
    if (!out_of_place.contains(route.tag)
        && std::ranges::all_of(route.tests,
                               [&](auto& port) { return is_listening(state, port.first); })
        && std::ranges::all_of(route.sets, [&](auto& set) { return is_filled(state, set.first); }))
      return judge_endpoints(route, state, ready);
    return hindrance ? verdict{progress::failed, to_string(*hindrance)} : judge_wait(route, state);
  };

  std::vector<route_outcome> outcomes;
  outcomes.reserve(placed.routes.size());
  for (const auto& [key, route] : placed.routes)
    outcomes.push_back(outcome_of(load_balancer_id, route, judge(route)));
  return outcomes;
}

std::vector<route_outcome> all_routes_failed(const std::string& load_balancer_id,
                                             const std::vector<gateway_input>& gateways,
                                             const failure& why) {
  std::vector<route_outcome> outcomes;
  for (const auto& [key, route] : place(gateways, {}, names{}, {}).routes)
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
                            const placement& placed, const troubles& known) {
  auto outcome = blank_outcome(intent);
  outcome.error = shared_failure(placed, known);
  if (intent.wants != gateway_intent::wish::serve) {
    outcome.is_met = !has_leftovers(state);
    return outcome;
  }

  if (const auto refused = placed.refused_ports.find(intent.gateway_key);
      refused != placed.refused_ports.end())
    outcome.refused_ports = refused->second;
  outcome.is_met = (!state.wanted.shape || state.wanted.shape == state.observed.shape)
                   && (!state.wanted.groups || state.wanted.groups == state.observed.groups);
  for (const auto& door : intent.listeners) {
    if (outcome.refused_ports.contains(door.port))
      continue;
    if (is_listening(state, door.port))
      outcome.live_ports.insert(door.port);
    else
      outcome.is_met = false;
  }
  const bool refuses_a_route = std::ranges::any_of(placed.routes, [&](const auto& entry) {
    return entry.second.refusal && entry.second.gateways.contains(intent.gateway_key);
  });
  outcome.is_settled = outcome.refused_ports.empty() && !refuses_a_route
                       && endpoint_writes(state, {}).empty() && !next_structural_write(state, {});
  return outcome;
}

std::optional<std::string> reason_to_spare(const gateway_intent& intent,
                                           const oci::load_balancer& observed, bool is_shared,
                                           const names& naming) {
  if (!was_created_for(observed, intent.meta.uid))
    return "it does not carry this Gateway's tag";
  if (is_shared)
    return "another Gateway has adopted it";
  for (const auto& [name, listener] : observed.config.listeners)
    if (!naming.is_ours(name))
      return "someone else's listener " + name + " is on it";
  return std::nullopt;
}

} // namespace troupe::rules
