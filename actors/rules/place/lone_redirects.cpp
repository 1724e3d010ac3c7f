#include "actors/rules/place/lone_redirects.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/place/listener_rules.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

/// The hostnames of the listeners whose one rule is a redirect that OCI can express.
std::set<std::string> listeners_with_lone_redirect(const route_table& table) {
  std::map<std::string, const table_entry*> only_rule;
  for (const auto& entry : table) {
    if (!entry.route)
      continue;
    auto& first = only_rule.try_emplace(entry.listener_hostname, &entry).first->second;
    if (first != nullptr && &first->rule() != &entry.rule())
      first = nullptr;
  }
  std::set<std::string> hostnames;
  for (const auto& [hostname, entry] : only_rule)
    if (entry != nullptr && entry->rule().redirection)
      hostnames.insert(hostname);
  return hostnames;
}

/// The table as `place_listener_rules` is to see it: all else in it is only in the way.
route_table with_only_those(route_table table, const std::set<std::string>& hostnames) {
  for (auto& entry : table) {
    entry.match = widened(entry.match);
    if (!hostnames.contains(entry.listener_hostname))
      entry.placement = suspended{{cause::not_considered}};
  }
  return table;
}

} // namespace

rules_by_host place_lone_redirects(placement& placed, const port_plans& ports,
                                   const observed_usage& held, const names& naming,
                                   oci::limits limits) {
  std::map<int, route_table> trials;
  for (const auto& [port, table] : placed.tables)
    if (const auto hostnames = listeners_with_lone_redirect(table); !hostnames.empty())
      trials[port] = with_only_those(table, hostnames);
  // Each listener's header takes a rule.
  limits.rules_per_rule_set -= 1;
  limits.rule_set_rules -= std::min(limits.rule_set_rules, limits.listeners);
  auto rules = place_listener_rules(trials, ports, held, naming, limits);

  // A rule is OCI's only if it is that on each of its ports.
  std::map<std::pair<object_key, std::size_t>, bool> is_on_oci;
  for (const auto& [port, table] : placed.tables) {
    for (std::size_t index = 0; index < table.size(); ++index) {
      const auto& entry = table[index];
      if (!entry.route || !entry.rule().redirection)
        continue;
      auto& so_far =
          is_on_oci.try_emplace({entry.route->meta.key, entry.rule_index}, true).first->second;
      so_far = so_far && trials.contains(port) && trials.at(port)[index].suspension() == nullptr;
    }
  }
  for (const auto& [rule, is_so] : is_on_oci)
    if (is_so)
      placed.routes.at(rule.first).proxied_rules.erase(rule.second);
  return rules;
}

} // namespace troupe::rules
