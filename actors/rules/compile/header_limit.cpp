#include "actors/rules/compile/header_limit.hpp"

namespace troupe::rules {
namespace {

bool has_header_limit(const oci::listener& listener, const oci::configuration& wanted,
                      const oci::configuration& observed) {
  return std::ranges::any_of(listener.rule_sets, [&](const std::string& name) {
    return find_or_empty((name == listener.name ? wanted : observed).rule_sets, name)
        .rules.has_header_limit();
  });
}

} // namespace

void raise_header_limits(oci::configuration& wanted, const oci::configuration& observed,
                         const observed_usage& held, const oci::limits& limits) {
  auto used = held.fixed_rules
              + sum_of(wanted.rule_sets, [](const auto& each) { return each.second.rules.size(); });
  for (auto& [name, listener] : wanted.listeners) {
    const bool is_refused = held.refused.of(oci::rule_set{name}).times > 0
                            && !find_or_empty(observed.rule_sets, name).rules.raises_header_limit;
    const bool has_room =
        used < limits.rule_set_rules
        && find_or_empty(wanted.rule_sets, name).rules.size() < limits.rules_per_rule_set;
    if (listener.routing_policy.empty() || is_refused || !has_room
        || has_header_limit(listener, wanted, observed))
      continue;
    auto& set = wanted.rule_sets[name];
    set.name = name;
    set.rules.raises_header_limit = true;
    listener.rule_sets.insert(name);
    ++used;
  }
}

} // namespace troupe::rules
