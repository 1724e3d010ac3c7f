#include "actors/rules/compile/desired_state.hpp"

#include "actors/rules/compile/ca_bundles.hpp"
#include "actors/rules/compile/compile.hpp"
#include "actors/rules/compile/header_limit.hpp"
#include "actors/rules/compile/passed_listeners.hpp"
#include "actors/rules/compile/proxy_set.hpp"
#include "actors/rules/compile/tuning.hpp"
#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/place/place.hpp"

namespace troupe::rules {
namespace {

std::set<oci::backend> endpoints_of(const backend_group& group, const backend_supply& supply) {
  std::set<oci::backend> all;
  for (const auto& member : group.members)
    all.merge(destinations_of(member.target, supply).value_or(destinations{}).backends);
  return all;
}

std::set<service_port> sticky_ports_in(const backend_supply& supply) {
  std::set<service_port> ports;
  for (const auto& [key, report] : supply.services)
    for (const auto& [port, tuning] : report->tuning)
      if (tuning.cookie || tuning.algorithm == "IP_HASH")
        ports.insert({key, port.number});
  return ports;
}

/// A route may come while the load balancer is being created, and need its port passed through. The
/// listeners that came with the load balancer are no reason to refuse that, until they have
/// clients.
void forget_unused_listeners(observed_usage& held, const std::vector<gateway_input>& serving,
                             const oci::configuration& observed, const names& naming) {
  if (std::ranges::all_of(serving, [](const auto& each) { return each.intent->is_unannounced; }))
    std::erase_if(held.oci_listeners, [&](const auto& each) {
      return awaits_routing_policy(
          find_or_empty(observed.listeners, naming.for_port(each.first.port)), observed, naming);
    });
}

/// If there is no room for both, it stays as it is until there is less to wait for.
void keep_groups(oci::configuration& wanted, const oci::security_groups& joined) {
  if (!wanted.groups)
    return;
  auto both = wanted.groups->ids;
  both.insert(joined.ids.begin(), joined.ids.end());
  wanted.groups->ids = both.size() <= oci::security_groups::most ? both : joined.ids;
}

/// Leaving a group can cut all traffic. So the load balancer leaves none that may be Troupe's own
/// while its id, or a Gateway's config, is not known; and no other until Troupe's can stand in.
void add_own_group(oci::configuration& wanted, const std::vector<gateway_input>& serving,
                   const oci::configuration& present, const backend_supply& supply,
                   const ownership& ours) {
  const auto joined = present.groups.value_or(oci::security_groups{});
  const auto own_id = supply.own_group.value_or("");
  const bool is_in_doubt =
      !ours.frozen_ports.empty()
      || std::ranges::any_of(serving, [](auto& each) { return !each.intent->edge; });
  const bool is_wanted = std::ranges::any_of(serving, [](const auto& each) {
    return each.intent->edge && each.intent->edge->has_rules();
  });
  if (!own_id.empty()) {
    wanted.groups = wanted.groups.value_or(joined);
    wanted.groups->ids.erase(own_id);
    if (is_wanted || (is_in_doubt && joined.ids.contains(own_id)))
      wanted.groups->ids.insert(own_id);
  }
  if (!supply.own_group || (is_wanted && !supply.has_every_rule))
    keep_groups(wanted, joined);
}

} // namespace

observed_usage observe_usage(const oci::configuration& observed, const ownership& ours,
                             const std::vector<gateway_input>& serving,
                             const backend_supply& supply) {
  const bool is_wanted = deciding_settings(serving).wants_fallback();
  const auto proxy_health = health_of_proxy(supply, ours.naming);
  const auto refused = is_wanted ? refusal_of_proxy(observed, supply, ours.naming) : std::nullopt;
  const auto stage = refused
                         ? fallback_stage::turning_on
                         : stage_of(is_wanted, supply.proxy, proxy_health, observed, ours.naming);
  auto held = observe_usage(observed, ours, stage, supply.refused);
  if (held.stage != fallback_stage::off && !serving.empty())
    held.listener_marks = {serving, observed, supply, ours.naming};
  forget_unused_listeners(held, serving, observed, ours.naming);
  held.pass_through = pass_through_facts_in(observed, supply, ours.naming);
  show_as_ended_by_oci(held.oci_listeners, held.pass_through, ours.naming);
  for (const auto& [port, passed] : held.pass_through.granted)
    for (const auto& [hostname, name] : passed.certificates)
      held.authorities.emplace(name, passed.client_authorities);
  held.is_on_trial =
      stage == fallback_stage::turning_on && !refused && has_proxy_set(observed, ours.naming);
  held.are_marks_refused = refused && refused->is_of_marks;
  if (refused)
    held.why_proxy_is_off = refused->words;
  else if (stage == fallback_stage::turning_on)
    held.why_proxy_is_off = proxy_health == health_state::unhealthy
                                ? describe_proxy_failure(supply, supply.proxy->target)
                                : supply.proxy->why_unusable;
  if (held.stage == fallback_stage::on) {
    held.sticky_ports = sticky_ports_in(supply);
    held.facts = placement_facts_in(supply, observed, ours.naming);
  }
  return held;
}

layout lay_out(std::vector<gateway_input> serving, observed_usage held, const names& naming,
               const oci::limits& limits) {
  auto placed = place(serving, held, naming, limits);
  auto routing = compile(placed, naming);
  auto receipts = receipts_to_await(placed);
  return {std::move(serving), std::move(held), std::move(placed), std::move(routing),
          std::move(receipts)};
}

desired_state desired_state_of(const layout& laid, const backend_supply& supply,
                               const oci::configuration& present, ownership ours,
                               const oci::limits& limits) {
  desired_state desired{.ours = std::move(ours), .wanted = laid.routing};
  auto fixed_sets = laid.held.fixed_sets;
  for (const auto& route : laid.placed.kept_routes) {
    desired.ours.frozen_routes.insert(route);
    fixed_sets.merge(std::set{laid.held.routes.at(route).sets});
  }
  raise_header_limits(desired.wanted, present, laid.held, limits);
  auto groups = laid.placed.sets;
  if (add_proxy_to_default_set(desired.wanted, laid.placed, supply, present, desired.ours.naming))
    groups[desired.ours.naming.default_set()] = {{{supply.proxy->target}}};
  for (const auto& [port, path] : paths_of_passed_ports(laid.placed, supply, desired.ours.naming)) {
    groups[path.set] = {{{path.target}}};
    if (laid.placed.pass_throughs.at(port).probe_port > 0)
      groups[desired.ours.naming.probe_set(port)] = groups[path.set];
  }
  desired.remarks = fill_backend_sets(desired.wanted, groups, supply, present, fixed_sets, limits);
  if (laid.placed.stage == fallback_stage::on)
    bypass_empty_sets(desired.wanted, desired.ours.naming);
  for (const auto& [name, newer] : laid.placed.tcp_udp_pairs)
    if (endpoints_of(newer.own, supply) != endpoints_of(laid.placed.sets.at(name), supply))
      desired.remarks[newer.route] =
          "OCI sends a port's TCP and UDP to the same port of each backend, but its "
          "Service has different ones for the two, and the older route's is used";
  // The port that a route names is its pods', and the nodes do not have it.
  for (auto& [name, set] : desired.wanted.backend_sets)
    if (supply.nodes && std::exchange(set.health.port, 0) != 0)
      set.fails_open = true;
  tune_backend_sets(desired.wanted, laid.placed.sets, supply, present, desired.ours.naming,
                    desired.remarks);
  store_ca_bundles(desired.wanted, present, supply.refused, desired.remarks);

  choose_settings(desired.wanted, laid.serving, present);
  add_own_group(desired.wanted, laid.serving, present, supply, desired.ours);
  return desired;
}

std::vector<std::string> gateways_on(const snapshot& known) {
  std::vector<std::string> names;
  if (known.serving)
    for (const auto& each : *known.serving)
      names.push_back(to_string(each.intent->gateway_key()));
  return names;
}

assessment assess(const snapshot& known) {
  const auto present = known.observed ? known.observed->config : oci::configuration{};
  auto laid =
      lay_out(*known.serving, observe_usage(present, known.ours, *known.serving, *known.supply),
              known.ours.naming, known.limits);
  auto desired = desired_state_of(laid, *known.supply, present, known.ours, known.limits);
  return {std::move(laid.placed), std::move(desired)};
}

} // namespace troupe::rules
