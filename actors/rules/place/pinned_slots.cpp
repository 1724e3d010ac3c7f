#include "actors/rules/place/pinned_slots.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/place/proxy_needs.hpp"

namespace troupe::rules {
namespace {

bool is_pinned(const table_entry& entry) {
  return entry.backends() != nullptr && !suits_proxy(entry.rule());
}

std::size_t count_pinned_sets(const placement& placed, const oci::configuration& observed,
                              const names& naming) {
  std::set<std::string> movable;
  for (const auto& [key, route] : placed.routes)
    if (!route.sets.empty() && !route.report->traits().is_stream())
      for (const auto& [name, group] : route.sets)
        movable.insert(name);
  for (const auto& [port, table] : placed.tables)
    for (const auto& entry : table)
      if (is_pinned(entry))
        movable.erase(naming.backend_set(*entry.backends()));
  return sum_of(observed.backend_sets, [&](const auto& each) -> std::size_t {
    return movable.contains(each.first) ? 0 : 1;
  });
}

/// The most conditions, and the most rules, that any one port has pinned.
oci::policy_size largest_pinned_size(const placement& placed) {
  oci::policy_size most;
  for (const auto& [port, table] : placed.tables) {
    oci::policy_size size;
    for (const auto& entry : table)
      if (is_pinned(entry))
        size += size_as_rule(to_condition(entry.hostname, port, entry.match));
    most = {std::max(most.conditions, size.conditions), std::max(most.rules, size.rules)};
  }
  return most;
}

} // namespace

std::map<std::string_view, std::size_t> count_pinned_slots(const placement& placed,
                                                           const oci::configuration& observed,
                                                           const names& naming) {
  if (placed.stage != fallback_stage::on)
    return {};
  const auto size = largest_pinned_size(placed);
  return {{"backend_sets", count_pinned_sets(placed, observed, naming)},
          {"conditions", static_cast<std::size_t>(size.conditions)},
          {"policy_rules", static_cast<std::size_t>(size.rules)}};
}

} // namespace troupe::rules
