#include "actors/rules/policy_merge.hpp"

#include "actors/rules/compile.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

std::map<route_tag, rule_list> by_owner(const rule_list& rules) {
  std::map<route_tag, rule_list> grouped;
  for (const auto& rule : rules)
    if (const auto owner = owner_of(rule); !owner.empty())
      grouped[owner].push_back(rule);
  return grouped;
}

/// Names number a route's rules, and so shift when one is added; a condition does not.
auto same_match_as(const oci::routing_rule& rule) {
  return [&rule](const oci::routing_rule& other) {
    return other.condition == rule.condition && owner_of(other) == owner_of(rule);
  };
}

} // namespace

const rule_list& rules_in(const oci::configuration& config, const std::string& policy_name) {
  static const rule_list none;
  const auto found = config.policies.find(policy_name);
  return found == config.policies.end() ? none : found->second.rules;
}

std::set<route_tag> changed_routes(const rule_list& wanted, const rule_list& observed) {
  auto after = by_owner(wanted);
  std::set<route_tag> changed;
  for (const auto& [owner, before] : by_owner(observed)) {
    const auto now = after.extract(owner);
    if (!now || now.mapped() != before)
      changed.insert(owner);
  }
  for (const auto& [owner, added] : after)
    changed.insert(owner);
  return changed;
}

rule_list merge_rules(const rule_list& wanted, const rule_list& observed,
                      const std::set<route_tag>& held, const names& naming) {
  // Each kept rule is listed under the position of the wanted rule that it is to precede. If its
  // match is still wanted, that gives its rank. If not, it stays behind the rule that it follows.
  std::map<std::size_t, rule_list> kept;
  std::size_t position = 0;
  for (const auto& rule : observed) {
    const auto twin = std::ranges::find_if(wanted, same_match_as(rule));
    if (twin != wanted.end())
      position = static_cast<std::size_t>(twin - wanted.begin()) + 1;
    if (held.contains(owner_of(rule)))
      kept[position].push_back(rule);
  }

  rule_list merged;
  const auto placeholder = placeholder_rule(naming);
  for (std::size_t index = 0; index <= wanted.size(); ++index) {
    if (const auto here = kept.find(index); here != kept.end())
      merged.insert(merged.end(), here->second.begin(), here->second.end());
    if (index < wanted.size() && wanted[index] != placeholder
        && !held.contains(owner_of(wanted[index])))
      merged.push_back(wanted[index]);
  }
  return merged.empty() ? rule_list{placeholder} : merged;
}

} // namespace troupe::rules
