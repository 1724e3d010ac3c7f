#include "actors/rules/observed/pass_through_facts.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/table/proxy_table.hpp"

namespace troupe::rules {
namespace {

int target_port_in(const std::set<oci::backend>& backends) {
  return backends.empty() || !is_target_port(backends.begin()->port) ? 0 : backends.begin()->port;
}

bool reaches_proxy(int port, const passed_port& passed, const oci::configuration& observed,
                   const backend_supply& supply, const names& naming) {
  return target_port_in(backends_in(observed, naming.proxy_set(port))) == passed.target_port
         && health_of_set(naming.probe_set(port), observed, supply) == health_state::healthy;
}

std::set<int> idle_ports_in(const oci::configuration& observed, const names& naming) {
  std::set<int> ports;
  for (const auto& [name, listener] : observed.listeners)
    if (name == naming.for_listener({listener.port}) && oci::carries_streams(listener.protocol)
        && backends_in(observed, listener.default_backend_set).empty())
      ports.insert(listener.port);
  return ports;
}

bool has_direct_rule(int port, const oci::configuration& observed, const names& naming) {
  return std::ranges::any_of(rules_in(observed, naming.for_port(port)), [&](const auto& rule) {
    return rule.backend_set != naming.default_set() && !is_probe(rule);
  });
}

void add_granted_port(pass_through_facts& facts, int port, const oci::configuration& observed,
                      const backend_supply& supply, const names& naming) {
  const auto& passed = facts.granted.at(port);
  const bool is_active = facts.active.contains(port);
  for (const auto& [hostname, name] : passed.certificates)
    if (const auto* const known = find_or_null(*supply.proxy->passed_keys, name))
      facts.keys[name] = *known;
  if (observed.listeners.contains(naming.probe_listener(port)))
    facts.probed.insert(port);
  const proxy_path path{is_active ? naming.proxy_set(port) : naming.probe_set(port),
                        {supply.proxy->target.service, passed.target_port}};
  if (!facts.lacks_pods && health_of_proxy(supply, path) == health_state::unhealthy)
    facts.unreachable.insert(port);
  if (!supply.proxy->loaded->contains(digest_of(port, passed)))
    return;
  facts.loaded.insert(port);
  facts.open.insert(port);
  if (facts.unreachable.contains(port)
      && health_of_set(path.set, observed, supply) == health_state::unhealthy)
    facts.blocked.insert(port);
  if (!is_active && reaches_proxy(port, passed, observed, supply, naming)
      && !has_direct_rule(port, observed, naming))
    facts.ready.insert(port);
}

} // namespace

std::map<int, int> passed_ports_in(const oci::configuration& observed, const names& naming) {
  std::map<int, int> active;
  for (const auto& [name, listener] : observed.listeners)
    if (naming.is_ours(name) && listener.default_backend_set == naming.proxy_set(listener.port))
      active[listener.port] = target_port_in(backends_in(observed, listener.default_backend_set));
  return active;
}

pass_through_facts pass_through_facts_in(const oci::configuration& observed,
                                         const backend_supply& supply, const names& naming) {
  pass_through_facts facts{.active = passed_ports_in(observed, naming),
                           .idle = idle_ports_in(observed, naming),
                           .uses_nodes = supply.nodes.has_value()};
  if (!supply.proxy)
    return facts;
  const auto pods = pods_of(supply.proxy->target, supply);
  facts.lacks_pods = pods && pods->backends.empty();
  facts.granted = supply.proxy->passed.value_or(passed_ports{});
  for (const auto& [port, target_port] : facts.active)
    if (target_port > 0)
      facts.open.insert(port);
  for (const auto& [port, passed] : facts.granted) {
    if (!backends_in(observed, naming.proxy_set(port)).empty())
      facts.open.insert(port);
    add_granted_port(facts, port, observed, supply, naming);
  }
  return facts;
}

void show_as_ended_by_oci(oci_listener_map& oci_listeners, const pass_through_facts& facts,
                          const names& naming) {
  for (const auto& [port, target_port] : facts.active) {
    auto& root = oci_listeners[{port}];
    root = {.idle =
                naming.is_for_network() ? root.idle : oci::idle_timeouts{idle_seconds_of(root)}};
    for (const auto& [hostname, name] : find_or_empty(facts.granted, port).certificates)
      oci_listeners[{port, hostname}] = {.tls = oci::tls_settings{name}, .idle = root.idle};
  }
}

} // namespace troupe::rules
