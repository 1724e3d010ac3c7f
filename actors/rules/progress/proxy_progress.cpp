#include "actors/rules/progress/proxy_progress.hpp"

#include "actors/rules/compile/passed_listeners.hpp"
#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/observed/backend_health.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

using progress = route_outcome::progress;

const std::string awaiting_check = "waiting for OCI to find the fallback proxy healthy";

/// Some rule that is on its way out of OCI may still take requests that are the proxy's.
bool has_rules_to_shed(const comparison& state, const std::set<route_tag>& staying) {
  const auto default_set = state.ours.naming.default_set();
  return std::ranges::any_of(state.wanted.policies, [&](const auto& policy) {
    return std::ranges::any_of(rules_in(state.observed, policy.first), [&](const auto& held) {
      return held.backend_set != default_set && !is_probe(held) && !staying.contains(owner_of(held))
             && !state.ours.frozen_routes.contains(owner_of(held))
             && !contains(policy.second.rules, held.condition, &oci::routing_rule::condition);
    });
  });
}

bool reaches_proxy(const comparison& state, const std::set<route_tag>& staying) {
  const auto default_set = state.ours.naming.default_set();
  return !backends_in(state.wanted, default_set).empty() && is_filled(state, default_set)
         && !has_rules_to_shed(state, staying);
}

/// OCI alone falls short of it.
bool awaits_proxy(const placed_route& route, const verdict& on_oci) {
  const auto is_short = [](const lowered_rule& rule) {
    return !rule.redirection
           && (!rule.backends
               || std::ranges::any_of(rule.backends->members, &weighted_backend::is_left_out));
  };
  return !route.report->traits().is_stream() && !route.is_turned_away()
         && (on_oci.state == progress::over_limit || on_oci.state == progress::suspended
             || std::ranges::any_of(route.report->rules, is_short));
}

verdict lacking_proxy(const std::string& why) {
  return {progress::no_proxy, "some of its rules need the fallback proxy, but " + why};
}

} // namespace

proxy_progress::proxy_progress(const comparison& state, const placement& placed,
                               const backend_supply& supply, const proxy_readiness& readiness)
    : placed_(placed),
      supply_(supply),
      readiness_(readiness),
      held_(readiness.routes_to_hold(state)) {
  const auto& naming = state.ours.naming;
  if (supply.proxy)
    paths_[0] = {{naming.default_set(), supply.proxy->target},
                 health_of_proxy(supply, naming),
                 placed.stage == fallback_stage::on && reaches_proxy(state, held_)};
  for (const auto& [port, each] : placed.pass_throughs) {
    if (!supply.proxy || placed.is_at(pass_through::step::leaving, port))
      continue;
    const proxy_path path{placed.is_passed(port) ? naming.proxy_set(port) : naming.probe_set(port),
                          each.wanted.target_port > 0
                              ? service_port{supply.proxy->target.service, each.wanted.target_port}
                              : supply.proxy->target};
    const bool is_in_place = state.wanted.backend_sets.contains(path.set)
                             && is_filled(state, path.set)
                             && !backends_in(state.wanted, path.set).empty();
    (placed.is_passed(port) ? paths_ : probes_)[port] = {path, health_of_proxy(supply, path),
                                                         is_in_place};
  }
}

proxy_progress::checked_path proxy_progress::worst_path_of(const placed_route& route) const {
  std::optional<checked_path> worst;
  for (const auto& [port, size] : route.sizes) {
    if (route.report->traits().is_stream() && !paths_.contains(port))
      continue;
    const auto& own = paths_.at(paths_.contains(port) ? port : 0);
    const bool are_in_place = own.is_in_place && (!worst || worst->is_in_place);
    if (!worst || own.health > worst->health)
      worst = own;
    worst->is_in_place = are_in_place;
  }
  return worst.value_or(paths_.at(0));
}

verdict proxy_progress::while_port_is_prepared(int port) const {
  const auto& probe = probes_.at(port);
  if (probe.health == health_state::unhealthy)
    return lacking_proxy(describe_proxy_failure(supply_, probe.path.target));
  return {progress::catching_up,
          fmt::format("waiting for OCI to pass port {} through to the fallback proxy", port)};
}

verdict proxy_progress::amend(const placed_route& route, verdict on_oci) const {
  if (placed_.stage == fallback_stage::turning_on && awaits_proxy(route, on_oci))
    return placed_.why_proxy_is_off.empty() ? verdict{progress::pending, {}}
                                            : lacking_proxy(placed_.why_proxy_is_off);
  if (route.awaited_port != 0)
    return while_port_is_prepared(route.awaited_port);
  if (placed_.stage != fallback_stage::on || !is_for_proxy(route))
    return on_oci;
  if (const auto* const why = find_or_null(supply_.proxy->refusals, route.report->source.uid);
      why != nullptr && (!route.proxied_rules.empty() || held_.contains(route.tag)))
    return lacking_proxy("it cannot serve " + *why);
  if ((held_.contains(route.tag) && on_oci.state != progress::failed)
      || (on_oci.state == progress::pending && readiness_.meets_kept_redirect(route)))
    return while_held(route);
  return amend_by_path(route, std::move(on_oci));
}

/// Judges the way from OCI to the proxy, and what the proxy has loaded.
verdict proxy_progress::amend_by_path(const placed_route& route, verdict on_oci) const {
  const auto [path, health, is_reached] = worst_path_of(route);
  const bool is_in_place =
      on_oci.state == progress::serving || on_oci.state == progress::no_endpoints;
  if (health == health_state::unhealthy
      && (is_in_place ? !route.proxied_rules.empty()
                      : on_oci.state == progress::catching_up && relies_on_proxy(route)))
    return lacking_proxy(describe_proxy_failure(supply_, path.target));
  if (route.proxied_rules.empty() && is_in_place)
    for (const auto& [port, size] : route.sizes)
      if (placed_.is_passed(port) && paths_.at(port).health == health_state::unhealthy)
        return lacking_proxy(describe_proxy_failure(supply_, paths_.at(port).path.target));
  if (route.proxied_rules.empty() || !is_in_place)
    return on_oci;
  if (awaits_grant(route))
    return {progress::catching_up, "the fallback proxy has yet to be given one of its ports"};
  if (const auto port = port_without_marks(route))
    return lacking_proxy(fmt::format("OCI does not run the rule set of its {} listener on port {}, "
                                     "so the proxy refuses its requests",
                                     placed_.oci_listeners.at({*port}).protocol, *port));
  if (!is_reached || !is_loaded(route, *supply_.proxy->loaded))
    return {progress::catching_up, supply_.proxy->failure_message};
  if (health == health_state::unchecked && !is_unreported(path.set, supply_))
    return {progress::catching_up, awaiting_check};
  return without_endpoints(route).value_or(on_oci);
}

bool proxy_progress::awaits_grant(const placed_route& route) const {
  return std::ranges::any_of(route.sizes | std::views::keys, [&](int port) {
    return placed_.is_passed(port) && placed_.pass_throughs.at(port).granted.target_port == 0;
  });
}

/// Oracle does not say that rule sets act on HTTP2 and GRPC listeners.
std::optional<int> proxy_progress::port_without_marks(const placed_route& route) const {
  for (const auto& [port, size] : route.sizes)
    if (supply_.proxy->unmarked_ports.contains(port) && !placed_.is_passed(port)
        && placed_.tables.contains(port)
        && placed_.oci_listeners.at({port}).protocol != oci::http_protocol)
      return port;
  return std::nullopt;
}

/// Some of its requests reach the proxy, for now or for good.
bool proxy_progress::relies_on_proxy(const placed_route& route) const {
  if (route.report->traits().is_stream())
    return !route.proxied_rules.empty();
  return !route.proxied_rules.empty() || std::ranges::any_of(route.sets, [&](const auto& set) {
    return !readiness_.is_served_directly(route.tag, set.first);
  });
}

verdict proxy_progress::while_held(const placed_route& route) const {
  const auto& [path, health, is_reached] = paths_.at(0);
  if (health == health_state::unhealthy)
    return lacking_proxy(describe_proxy_failure(supply_, path.target));
  if (health == health_state::unchecked)
    return {progress::catching_up, awaiting_check};
  if (!supply_.proxy->failure_message.empty())
    return {progress::catching_up, supply_.proxy->failure_message};
  if (!is_loaded(route, *supply_.proxy->loaded))
    return {progress::catching_up, "waiting for every pod of the fallback proxy to load the route"};
  return {progress::catching_up,
          "waiting for the fallback proxy to reach the pods whose requests it would take from OCI"};
}

std::optional<verdict> proxy_progress::without_endpoints(const placed_route& route) const {
  for (const auto& [index, why] : route.proxied_rules) {
    const auto& rule = route.report->rules[index].proxied;
    if (!rule)
      continue;
    for (const auto& each : rule->backends)
      if (const auto* const pods =
              each.destination ? ready_pods_of(each.destination->target, supply_) : nullptr;
          pods != nullptr && pods->empty())
        return verdict{progress::no_endpoints,
                       pods_of(each.destination->target, supply_).value().why_none
                           + (route.report->traits().is_stream() ? ", so its connections are closed"
                                                                 : ", so requests get 503")};
  }
  return std::nullopt;
}

} // namespace troupe::rules
