#include "actors/rules/progress/route_judge.hpp"

#include "actors/rules/compile/proxy_set.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/diff/policy_merge.hpp"
#include "actors/rules/place/place.hpp"
#include "actors/rules/progress/policy_progress.hpp"
#include "actors/rules/progress/unconfirmed.hpp"
#include "actors/rules/status/reasons.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

using progress = route_outcome::progress;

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

route_outcome outcome_from(const symbol& load_balancer_id, const placed_route& route,
                           const verdict& reached) {
  route_outcome outcome;
  outcome.meta.key = route_outcome::key_of(route.report->meta.key, load_balancer_id);
  outcome.report = route.report;
  outcome.parents = route.parents;
  outcome.state = reached.state;
  outcome.detail = reached.detail;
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

/// A port goes on serving its routes while it passes to the proxy, or back.
bool changes_ends(const placed_route& route, const placement& placed,
                  const listener_readiness& oci_listeners) {
  const auto ports = route.sizes | std::views::keys;
  return std::ranges::all_of(ports, [&](int port) { return oci_listeners.has_port(port); })
         && std::ranges::any_of(ports,
                                [&](int port) { return placed.pass_throughs.contains(port); });
}

/// Of the Services, only the proxy's own bears on every route.
backend_supply common_part_of(backend_supply supply) {
  std::erase_if(supply.services, [&](const auto& each) {
    return !supply.proxy || each.first != supply.proxy->target.service;
  });
  if (supply.proxy) {
    supply.proxy->loaded = {};
    if (supply.proxy->checks)
      supply.proxy->checks = checks_by_port{};
  }
  return supply;
}

} // namespace

std::set<route_tag> routes_out_of_place(const comparison& state) {
  std::set<route_tag> routes;
  for (const auto& [name, policy] : state.wanted.policies)
    routes.merge(changed_routes(policy.rules, rules_in(state.observed, name)));
  return routes;
}

route_judge::route_judge(symbol load_balancer_id, const comparison& state, const placement& placed,
                         const remarks_by_set& remarks, const failures& known,
                         const backend_supply& supply)
    : load_balancer_id_(std::move(load_balancer_id)),
      state_(state),
      placed_(placed),
      remarks_(remarks),
      known_(known),
      supply_(supply) {}

route_outcome route_judge::outcome_of(const placed_route& route) const {
  auto reached = with_health_.amend(route, with_proxy_.amend(route, judge_on_oci(route)));
  if (reached.state == progress::serving)
    reached = verdict_of_policies(route, supply_).value_or(reached);
  auto outcome = outcome_from(load_balancer_id_, route, reached);
  outcome.rollout_risk = with_health_.rollout_risk_of(route);
  outcome.unconfirmed = unconfirmed_need_of(route, placed_, state_.wanted);
  return outcome;
}

std::vector<route_outcome> route_judge::all_outcomes() const {
  return map_to_vector(placed_.routes, [&](const auto& each) { return outcome_of(each.second); });
}

common_grounds route_judge::grounds() const {
  return {state_.wanted,
          state_.observed,
          state_.ours,
          state_.limits,
          static_cast<const placement_outline&>(placed_),
          remarks_,
          known_,
          common_part_of(supply_),
          with_proxy_.held_routes(),
          readiness_.listeners_to_keep_redirecting(),
          with_health_.sets_to_drain()};
}

verdict route_judge::judge_on_oci(const placed_route& route) const {
  if (route.is_turned_away())
    return {progress::turned_away, describe(route.suspension)};
  if (route.rejected)
    return {progress::over_limit, describe(route.rejected)};
  if (const auto why = own_failure(route, state_, known_))
    return {progress::failed, to_string(*why)};
  const bool has_proxy = placed_.stage == fallback_stage::on;
  const bool is_served = oci_listeners_.serves(route);
  if (is_served && !out_of_place_.contains(route.tag)
      && !oci_listeners_.awaits_routing_policy(route)
      && std::ranges::all_of(route.sets, [&](auto& set) { return is_filled(state_, set.first); }))
    return noting_timeout(assess_service(route, state_, remarks_, has_proxy),
                          oci_listeners_.timeout_that_cuts(route));
  if (const auto why = blocking_failure_
                           ? blocking_failure_
                           : first_failure(oci_listeners_.targets_under(route.hosts), known_))
    return {progress::failed, to_string(*why)};
  if (!has_proxy)
    return assess_wait(route, state_);
  return {is_served || changes_ends(route, placed_, oci_listeners_) ? progress::catching_up
                                                                    : progress::pending,
          {}};
}

std::vector<route_outcome> all_routes_failed(const std::string& load_balancer_id,
                                             const std::vector<gateway_input>& gateways,
                                             const failure& why) {
  std::vector<route_outcome> outcomes;
  for (const auto& [key, route] :
       place(gateways, {}, names{}.on(balancer_of(load_balancer_id)), {}).routes)
    outcomes.push_back(outcome_from(load_balancer_id, route, {progress::failed, to_string(why)}));
  return outcomes;
}

} // namespace troupe::rules
