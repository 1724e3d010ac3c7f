#include "actors/rules/diff/forecast.hpp"

#include "actors/rules/core/reachability.hpp"
#include "actors/rules/diff/diff.hpp"
#include "actors/rules/diff/listener_writes.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

/// Several times what replacing every child of a load balancer takes.
constexpr std::size_t longest_forecast = 500;

std::size_t count_changed_backends(const oci::backend_set& after,
                                   const oci::configuration& before) {

  std::vector<oci::backend> changed;
  std::ranges::set_symmetric_difference(backends_in(before, after.name), after.backends,
                                        std::back_inserter(changed));
  return changed.size();
}

std::size_t count_backends(const oci::configuration& config) {
  return sum_of(config.backend_sets, [](const auto& each) { return each.second.backends.size(); });
}

std::size_t count_fullest_policy(const oci::configuration& config,
                                 std::ptrdiff_t oci::policy_size::* what) {
  std::ptrdiff_t most = 0;
  for (const auto& [name, policy] : config.policies)
    most = std::max(most, sum_of(policy.rules, &oci::routing_rule::size).*what);
  return static_cast<std::size_t>(most);
}

std::optional<planned_write> next_write(const comparison& state) {
  const auto endpoints = endpoint_writes(state, {});
  return endpoints.empty() ? next_structural_write(state, {}) : planned_write{endpoints.front()};
}

} // namespace

void apply(const oci::write& change, oci::configuration& config) {
  const auto apply_to = [&]<class Part>(const Part& part) {
    if constexpr (oci::is_child<Part>) {
      auto& children = config.*std::get<oci::children_member<Part>>(oci::child_kinds);
      if (change.action == oci::write::verb::remove)
        children.erase(part.name);
      else
        children[part.name] = part;
    } else if constexpr (std::same_as<Part, oci::whole_load_balancer>) {
      config = {};
    } else if constexpr (!std::same_as<Part, oci::free_form_tags>) {
      config.*std::get<oci::setting_member<Part>>(oci::setting_kinds) = part;
    }
  };
  std::visit(apply_to, change.part);
}

std::size_t count_changes(const planned_write& made, const oci::configuration& before) {
  const auto* set = std::get_if<oci::backend_set>(&made.change.part);
  return std::max<std::size_t>(
      set != nullptr ? count_changed_backends(*set, before) : made.routes.size(), 1);
}

forecast forecast_for(const comparison& state) {
  forecast ahead{{}, state.observed};
  while (ahead.writes.size() < longest_forecast) {
    const auto next = next_write({state.wanted, ahead.end_state, state.ours, state.limits});
    if (!next)
      break;
    ahead.writes.push_back({next->change, count_changes(*next, ahead.end_state)});
    rules::apply(next->change, ahead.end_state);
  }
  return ahead;
}

std::array<slot_count, 7> count_slots(const oci::configuration& config, const oci::limits& limits) {
  return {{{"listeners", config.listeners.size(), limits.listeners},
           {"backend_sets", config.backend_sets.size(), limits.backend_sets},
           {"backends", count_backends(config), limits.backends},
           {"conditions", count_fullest_policy(config, &oci::policy_size::conditions),
            limits.conditions_per_policy},
           {"hostnames", config.hostnames.size(), limits.hostnames},
           {"rule_set_rules", count_rule_set_rules(config), limits.rule_set_rules},
           {"policy_rules", count_fullest_policy(config, &oci::policy_size::rules),
            limits.rules_per_policy}}};
}

bool has_slots(balancer type, std::string_view name) {
  return type != balancer::network || name == "listeners" || name == "backend_sets"
         || name == "backends";
}

} // namespace troupe::rules
