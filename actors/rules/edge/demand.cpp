#include "actors/rules/edge/demand.hpp"

#include "actors/rules/core/age.hpp"
#include "actors/rules/core/reachability.hpp"

namespace troupe::rules {
namespace {

bool is_serving(const shared<gateway_intent>& intent) {
  return intent->wants == gateway_intent::action::serve;
}

address_blocks everyone(const comparison& state) {
  const auto has_ipv6 = [](const auto& config) { return config.addressing == oci::ip_mode{true}; };
  return has_ipv6(state.wanted) || has_ipv6(state.observed) ? parse_blocks({"0.0.0.0/0", "::/0"})
                                                            : parse_blocks({"0.0.0.0/0"});
}

bool is_enforced_elsewhere(const listener& spec, const placement& placed) {
  return placed.is_passed(spec.port)
         || (spec.is_http()
             && (placed.stage == fallback_stage::on
                 || std::ranges::any_of(find_or_empty(placed.policies_on_oci, spec.port).policies,
                                        &policy_report::is_from_config)));
}

void open_ports(edge_demand& demand, const gateway_intent& intent, const edge_settings& asked,
                const comparison& state, const placement& placed) {
  const auto& rejected = find_or_empty(placed.rejected_listeners, intent.gateway_key());
  for (const auto& spec : intent.listeners) {
    if (rejected.contains(spec.point()))
      continue;
    auto& port = demand.listeners[{spec.port, spec.point().is_udp}];
    port.sources.merge(asked.source_ranges.empty() ? everyone(state)
                                                   : address_blocks{asked.source_ranges});
    port.relies_on_group |= !asked.source_ranges.empty() && !is_enforced_elsewhere(spec, placed);
  }
}

/// The protocols of the listeners that have the set as their default.
std::set<std::string_view> protocols_into(const std::string& set_name,
                                          const oci::configuration& config) {
  std::set<std::string_view> protocols;
  for (const auto& [name, listener] : config.listeners)
    if (listener.default_backend_set == set_name)
      protocols.insert(listener.protocol);
  return protocols;
}

void add_backend_ports(edge_demand& demand, const oci::configuration& config, const names& naming) {
  for (const auto& [name, set] : config.backend_sets)
    if (naming.is_ours(name))
      for (const auto& each : set.backends)
        demand.backend_ports.merge(ports_into(each, set, config));
}

/// Oracle does not say that a firewall guards a GRPC listener.
void note_ports_past_waf(edge_demand& demand, const comparison& state) {
  const auto is_guarded = [](const oci::listener& each) {
    return each.protocol == oci::http_protocol || each.protocol == oci::http2_protocol;
  };
  for (const auto& [name, listener] : state.observed.listeners) {
    if (is_guarded(listener) || !state.ours.naming.is_ours(name))
      continue;
    demand.ports_past_waf.insert(listener.port);
    if (const auto* const wanted = find_or_null(state.wanted.listeners, name))
      demand.awaits_port_for_waf |= is_guarded(*wanted);
  }
}

void add_gateway(edge_demand& demand, const gateway_intent& intent, const comparison& state,
                 const placement& placed) {
  demand.gateways.insert(intent.gateway_key());
  demand.removes_nothing |= !intent.edge;
  if (!intent.edge)
    return;
  const auto& asked = demand.asked[intent.gateway_key()] = *intent.edge;
  if (asked.has_rules()) {
    demand.has_rules = true;
    demand.backend_group_ids.insert(asked.backend_group_ids.begin(), asked.backend_group_ids.end());
    open_ports(demand, intent, asked, state, placed);
  }
  if (state.ours.naming.is_for_network())
    return;
  if (demand.waf_policy_id.empty())
    demand.waf_policy_id = asked.waf_policy_id;
  if (demand.log_group_id.empty())
    demand.log_group_id = asked.log_group_id;
}

bool has_leaving_listener(const std::vector<shared<gateway_intent>>& intents,
                          const comparison& state) {
  return std::ranges::any_of(intents, [](auto& each) { return !is_serving(each); })
         && std::ranges::any_of(state.observed.listeners | std::views::keys, [&](const auto& name) {
              return state.ours.naming.is_ours(name) && !state.wanted.listeners.contains(name);
            });
}

/// As after a move from another cluster, or to Pods in another group. It is not asked otherwise,
/// since each change of endpoints would then make a new demand.
bool sends_to_former_groups(const edge_demand& demand,
                            const std::vector<shared<gateway_intent>>& intents,
                            const comparison& state) {
  const auto has_changed_groups = [&](const shared<gateway_intent>& intent) {
    return find_or_empty(intent->recorded_edge, backend_groups) != demand.backend_group_ids;
  };
  return std::ranges::any_of(intents, has_changed_groups)
         && std::ranges::any_of(state.observed.backend_sets, [&](const auto& each) {
              return state.ours.naming.is_ours(each.first)
                     && each.second.backends != backends_in(state.wanted, each.first);
            });
}

} // namespace

std::set<port_key> ports_into(const oci::backend& target, const oci::backend_set& set,
                              const oci::configuration& config) {
  const auto protocols = protocols_into(set.name, config);
  // Troupe's health checks all use TCP.
  std::set<port_key> ports{{target.port, protocols.contains(oci::udp_protocol)},
                           set.health.port == 0 ? target.port : set.health.port};
  if (protocols.contains(oci::tcp_and_udp_protocol))
    ports.emplace(target.port, true);
  return ports;
}

edge_demand demand_to_clean_up(const std::vector<shared<gateway_intent>>& intents) {
  edge_demand demand;
  for (const auto& intent : intents)
    for (const auto& [key, places] : intent->recorded_edge)
      demand.recorded.insert(key);
  return demand;
}

edge_demand edge_demand_of(const std::vector<shared<gateway_intent>>& intents,
                           const oci::load_balancer& observed, const comparison& state,
                           const placement& placed) {
  auto demand = demand_to_clean_up(intents);
  demand.compartment_id = observed.compartment_id;
  demand.subnet_ids = observed.subnet_ids;
  demand.group_ids = observed.config.groups.value_or(oci::security_groups{}).ids;
  demand.removes_nothing = !state.ours.frozen_ports.empty() || has_leaving_listener(intents, state);
  auto serving = filtered(intents, is_serving);
  sort_by_age(serving, [](const auto& each) -> auto& { return each->source; });
  for (const auto& intent : serving)
    add_gateway(demand, *intent, state, placed);
  demand.keeps_backend_groups =
      demand.removes_nothing || sends_to_former_groups(demand, intents, state);
  // A port is opened before OCI sends to it, and closed only once OCI has stopped.
  if (!demand.backend_group_ids.empty() || demand.recorded.contains(backend_groups))
    for (const auto* config : {&state.wanted, &state.observed})
      add_backend_ports(demand, *config, state.ours.naming);
  if (!demand.waf_policy_id.empty())
    note_ports_past_waf(demand, state);
  return demand;
}

} // namespace troupe::rules
