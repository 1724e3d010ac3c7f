#include "actors/rules/observed/fronts.hpp"

#include "messages/proxy/listener_header.hpp"

#include <algorithm>

namespace troupe::rules {

front_map fronts_in(const oci::configuration& config, const names& naming) {
  front_map fronts;
  for (const auto& [name, door] : config.listeners) {
    const bool is_stream = oci::carries_streams(door.protocol);
    if (!naming.is_on_port(name, door.port)
        || (!is_stream && door.routing_policy != naming.for_port(door.port)))
      continue;
    front found{door.protocol,
                door.tls,
                rules_of(door, config),
                is_stream ? door.default_backend_set : "",
                door.idle,
                door.rule_sets};
    std::erase_if(found.foreign_rule_sets, [&](const auto& each) { return naming.is_ours(each); });
    std::erase_if(found.rules.header_edits,
                  [](const header_edit& edit) { return edit.name == listener_header; });
    if (door.hostnames.empty())
      fronts[{door.port, ""}] = found;
    for (const auto& each : door.hostnames)
      if (const auto host = config.hostnames.find(each); host != config.hostnames.end())
        fronts[{door.port, host->second.hostname}] = found;
  }
  return fronts;
}

oci::listener_rules rules_of(const oci::listener& door, const oci::configuration& config) {
  const auto set = config.rule_sets.find(door.name);
  return set != config.rule_sets.end() && door.rule_sets.contains(door.name)
             ? set->second.rules
             : oci::listener_rules{};
}

bool includes(const oci::listener_rules& wide, const oci::listener_rules& narrow) {
  return std::ranges::includes(wide.header_edits, narrow.header_edits)
         && std::ranges::includes(wide.redirects, narrow.redirects) && wide.others >= narrow.others
         && std::ranges::includes(wide.by_hand, narrow.by_hand);
}

bool end_tls_alike(const front& one, const front& other) {
  const auto lasting_part = [](std::optional<oci::tls_settings> tls) {
    if (tls)
      tls->certificate_name = stem_of(tls->certificate_name);
    return tls;
  };
  return lasting_part(one.tls) == lasting_part(other.tls);
}

bool serve_alike(const front& one, const front& other) {
  return one.protocol == other.protocol && one.rules == other.rules
         && one.foreign_rule_sets == other.foreign_rule_sets && end_tls_alike(one, other);
}

} // namespace troupe::rules
