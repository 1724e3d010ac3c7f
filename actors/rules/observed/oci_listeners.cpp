#include "actors/rules/observed/oci_listeners.hpp"

#include "messages/proxy/listener_header.hpp"

#include <algorithm>

namespace troupe::rules {

bool awaits_routing_policy(const oci::listener& listener, const oci::configuration& config,
                           const names& naming) {
  return listener.routing_policy.empty() && !oci::carries_streams(listener.protocol)
         && listener.default_backend_set == naming.default_set()
         && find_or_empty(config.backend_sets, listener.default_backend_set).tls;
}

oci_listener_map oci_listeners_in(const oci::configuration& config, const names& naming) {
  oci_listener_map oci_listeners;
  for (const auto& [name, listener] : config.listeners) {
    const bool is_stream = oci::carries_streams(listener.protocol);
    if (!naming.is_on_port(name, listener.port)
        || (!is_stream && listener.routing_policy != naming.for_port(listener.port)
            && !awaits_routing_policy(listener, config, naming)))
      continue;
    oci_listener found{listener.protocol,
                       listener.tls,
                       rules_of(listener, config),
                       is_stream ? listener.default_backend_set : "",
                       listener.idle,
                       listener.rule_sets,
                       listener.proxy_protocol};
    std::erase_if(found.foreign_rule_sets, [&](const auto& each) { return naming.is_ours(each); });
    std::erase_if(found.rules.header_edits,
                  [](const header_edit& edit) { return edit.name == listener_header; });
    found.rules.raises_header_limit = false;
    if (listener.hostnames.empty())
      oci_listeners[{listener.port, ""}] = found;
    for (const auto& each : listener.hostnames)
      if (const auto host = config.hostnames.find(each); host != config.hostnames.end())
        oci_listeners[{listener.port, host->second.hostname}] = found;
  }
  return oci_listeners;
}

oci::listener_rules rules_of(const oci::listener& listener, const oci::configuration& config) {
  return listener.rule_sets.contains(listener.name)
             ? find_or_empty(config.rule_sets, listener.name).rules
             : oci::listener_rules{};
}

oci::listener_rules policy_rules_on(int port, const oci::configuration& config,
                                    const names& naming) {
  const auto name = naming.policy_rule_set(port);
  for (const auto& [own_name, listener] : config.listeners)
    if (naming.is_on_port(own_name, port) && !listener.rule_sets.contains(name))
      return {};
  return find_or_empty(config.rule_sets, name).rules;
}

std::set<int> ports_with_allow_rules(const oci::configuration& config, const names& naming) {
  const auto is_allow_rule = [](const std::string& json) {
    return json.find("\"ALLOW\"") != std::string::npos;
  };
  std::set<int> ports;
  for (const auto& [own_name, listener] : config.listeners)
    for (const auto& name : listener.rule_sets)
      if (name != naming.policy_rule_set(listener.port)
          && std::ranges::any_of(find_or_empty(config.rule_sets, name).rules.by_hand,
                                 is_allow_rule))
        ports.insert(listener.port);
  return ports;
}

std::set<int> ports_with_host_rules(const oci_listener_map& oci_listeners) {
  std::set<int> ports;
  for (const auto& [point, each] : oci_listeners)
    if (!has_hand_rules_of(find_or_empty(oci_listeners, {point.port}), each))
      ports.insert(point.port);
  return ports;
}

bool has_hand_rules_of(const oci_listener& one, const oci_listener& other) {
  return std::ranges::includes(one.rules.by_hand, other.rules.by_hand)
         && std::ranges::includes(one.foreign_rule_sets, other.foreign_rule_sets);
}

int idle_seconds_of(const oci_listener& listener) {
  return listener.idle.seconds_for(listener.protocol);
}

bool includes(const oci::listener_rules& wide, const oci::listener_rules& narrow) {
  const bool refuses_as_much =
      narrow.allowed_sources.empty()
      || (!wide.allowed_sources.empty() && is_within(wide.allowed_sources, narrow.allowed_sources));
  return refuses_as_much && std::ranges::includes(wide.header_edits, narrow.header_edits)
         && std::ranges::includes(wide.redirects, narrow.redirects) && wide.others >= narrow.others
         && std::ranges::includes(wide.by_hand, narrow.by_hand);
}

bool end_tls_alike(const oci_listener& one, const oci_listener& other) {
  const auto lasting_part = [](std::optional<oci::tls_settings> tls) {
    if (tls)
      tls->certificate_name = stem_of(tls->certificate_name);
    return tls;
  };
  return lasting_part(one.tls) == lasting_part(other.tls);
}

bool serve_alike(const oci_listener& one, const oci_listener& other) {
  return one.protocol == other.protocol && one.rules == other.rules
         && one.foreign_rule_sets == other.foreign_rule_sets && end_tls_alike(one, other);
}

} // namespace troupe::rules
