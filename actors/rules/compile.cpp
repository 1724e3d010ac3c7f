#include "actors/rules/compile.hpp"

#include "actors/rules/condition_language.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

std::vector<oci::routing_rule> compile_rules(const route_table& table, int port,
                                             const names& naming) {
  std::vector<oci::routing_rule> rules;
  std::map<const route_report*, std::size_t> rules_so_far;
  for (const auto& entry : table) {
    const auto index = rules_so_far[entry.route.get()]++;
    const auto backend = entry.backend();
    rules.push_back({entry.route ? rule_name(entry.route->meta.key, index)
                                 : "end_of_listener_" + std::to_string(index),
                     to_condition(entry.hostname, port, entry.match),
                     backend ? naming.backend_set(*backend) : naming.default_set()});
  }
  if (rules.empty())
    rules.push_back(placeholder_rule(naming));
  return rules;
}

const std::set<oci::backend>& backends_in(const oci::configuration& config,
                                          const std::string& set_name) {
  static const std::set<oci::backend> none;
  const auto found = config.backend_sets.find(set_name);
  return found == config.backend_sets.end() ? none : found->second.backends;
}

} // namespace

oci::configuration compile(const placement& placed, const names& naming) {
  oci::configuration wanted;
  for (const auto& [port, table] : placed.tables) {
    const auto name = naming.for_port(port);
    wanted.listeners[name] = {name, port, naming.default_set(), name};
    wanted.policies[name] = {name, compile_rules(table, port, naming)};
    wanted.backend_sets[naming.default_set()] = {naming.default_set()};
  }
  for (const auto& [name, backend] : placed.sets)
    wanted.backend_sets[name] = {name};
  return wanted;
}

oci::routing_rule placeholder_rule(const names& naming) {
  return {"no_routes", to_condition("", 0, {}), naming.default_set()};
}

void fill_backend_sets(oci::configuration& wanted, const endpoints_by_set& ready,
                       const oci::configuration& observed, const occupancy& held,
                       const oci::limits& limits) {
  auto room = limits.backends;
  for (const auto& name : held.fixed_sets)
    if (!wanted.backend_sets.contains(name))
      room -= std::min(room, backends_in(observed, name).size());

  std::vector<oci::backend_set*> sets;
  for (auto& [name, set] : wanted.backend_sets) {
    const auto known = ready.find(name);
    set.backends = known == ready.end() ? backends_in(observed, name) : known->second;
    sets.push_back(&set);
  }

  // Each set may have an even share of what the smaller ones left.
  std::ranges::stable_sort(sets, {}, [](const auto* set) { return set->backends.size(); });
  for (std::size_t index = 0; index < sets.size(); ++index) {
    trim(*sets[index], room / (sets.size() - index), observed);
    room -= sets[index]->backends.size();
  }
}

void trim(oci::backend_set& set, std::size_t room, const oci::configuration& observed) {
  if (set.backends.size() <= room)
    return;
  const auto& present = backends_in(observed, set.name);
  std::vector<oci::backend> ordered{set.backends.begin(), set.backends.end()};
  std::ranges::stable_partition(ordered, [&](const auto& each) { return present.contains(each); });
  ordered.resize(room);
  set.backends = {ordered.begin(), ordered.end()};
}

void choose_settings(oci::configuration& wanted, std::vector<gateway_input> gateways,
                     const oci::configuration& observed) {
  sort_by_seniority(gateways);
  for (const auto& gateway : gateways) {
    const auto& intent = *gateway.intent;
    if (!wanted.groups)
      wanted.groups = intent.groups;
    if (wanted.shape || (!intent.minimum_mbps && !intent.maximum_mbps))
      continue;
    wanted.shape = observed.shape ? complete_bandwidth(intent.minimum_mbps, intent.maximum_mbps,
                                                       *observed.shape)
                                  : complete_bandwidth(intent.minimum_mbps, intent.maximum_mbps);
  }
}

oci::bandwidth complete_bandwidth(std::optional<int> minimum, std::optional<int> maximum,
                                  oci::bandwidth otherwise) {
  const auto least =
      minimum.value_or(std::min(otherwise.minimum_mbps, maximum.value_or(otherwise.minimum_mbps)));
  return {least, maximum.value_or(std::max(otherwise.maximum_mbps, least))};
}

} // namespace troupe::rules
