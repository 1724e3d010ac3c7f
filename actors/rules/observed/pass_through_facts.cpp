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

/// OCI reports on a set only through a probe, and a GRPC listener may have none to a set in the
/// clear.
bool reaches_proxy(int port, const passed_port& passed, const oci::configuration& observed,
                   const backend_supply& supply, const names& naming) {
  const auto set = naming.proxy_set(port);
  const auto& listener = find_or_empty(observed.listeners, naming.for_port(port));
  return target_port_in(backends_in(observed, set)) == passed.target_port
         && (listener.protocol == oci::grpc_protocol
             || health_of_set(set, observed, supply) == health_state::healthy);
}

bool has_direct_rule(int port, const oci::configuration& observed, const names& naming) {
  return std::ranges::any_of(rules_in(observed, naming.for_port(port)), [&](const auto& rule) {
    return rule.backend_set != naming.default_set() && !is_probe(rule);
  });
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
                           .uses_nodes = supply.nodes.has_value()};
  if (!supply.proxy)
    return facts;
  facts.granted = supply.proxy->passed.value_or(passed_ports{});
  for (const auto& [port, passed] : facts.granted) {
    for (const auto& [hostname, name] : passed.certificates)
      if (const auto& known = supply.proxy->passed_keys; known && known->contains(name))
        facts.keys[name] = known->at(name);
    if (!supply.proxy->loaded.contains(digest_of(port, passed)))
      continue;
    facts.loaded.insert(port);
    if (!facts.active.contains(port) && reaches_proxy(port, passed, observed, supply, naming)
        && !has_direct_rule(port, observed, naming))
      facts.ready.insert(port);
  }
  return facts;
}

void show_as_ended_by_oci(oci_listener_map& oci_listeners, const pass_through_facts& facts) {
  for (const auto& [port, target_port] : facts.active) {
    auto& root = oci_listeners[{port}];
    root = {.idle = oci::idle_timeouts{idle_seconds_of(root)}};
    for (const auto& [hostname, name] : find_or_empty(facts.granted, port).certificates)
      oci_listeners[{port, hostname}] = {.tls = oci::tls_settings{name}, .idle = root.idle};
  }
}

} // namespace troupe::rules
