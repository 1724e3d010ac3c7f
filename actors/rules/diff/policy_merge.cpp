#include "actors/rules/diff/policy_merge.hpp"

#include "actors/rules/compile/compile.hpp"
#include "actors/rules/table/outline.hpp"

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

bool is_new_and_unowned(const oci::routing_rule& rule, const rule_list& observed) {
  return owner_of(rule).empty() && std::ranges::none_of(observed, same_match_as(rule));
}

auto is_route_rule_missing_from(const rule_list& rules) {
  return [&rules](const oci::routing_rule& rule) {
    return !owner_of(rule).empty() && std::ranges::none_of(rules, same_match_as(rule));
  };
}

/// The guards of the rule's own route do not count, since they must take none of its requests.
std::size_t behind_newcomers(const oci::routing_rule& kept, std::size_t position,
                             const rule_list& wanted, const rule_list& observed) {
  const auto own = outline_of(kept.condition);
  for (auto index = position;
       index < wanted.size() && std::ranges::none_of(observed, same_match_as(wanted[index]));
       ++index)
    if (!wanted[index].name.starts_with(guard_prefix_for(owner_of(kept)))
        && is_more_specific(outline_of(wanted[index].condition), own))
      position = index + 1;
  return position;
}

} // namespace

std::set<route_tag> changed_routes(const rule_list& wanted, const rule_list& observed) {
  if (wanted == observed)
    return {};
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

std::vector<route_tag> changes_that_fit(std::vector<route_tag> routes, std::size_t most_routes,
                                        const rule_list& wanted, const rule_list& observed,
                                        const oci::limits& limits) {
  std::map<route_tag, oci::policy_size> growth;
  std::map<route_tag, std::size_t> ranks;
  for (std::size_t index = 0; const auto& rule : wanted) {
    growth[owner_of(rule)] += rule.size();
    ranks[owner_of(rule)] = index++;
  }
  for (const auto& rule : observed)
    growth[owner_of(rule)] += oci::policy_size{} - rule.size();
  // The rules that belong to no route are never held back.
  auto used = sum_of(observed, &oci::routing_rule::size) + growth[route_tag{}];
  std::ranges::stable_sort(routes, {}, [&](const route_tag& route) {
    return std::pair{growth[route].conditions >= 0, ranks[route]};
  });
  std::vector<route_tag> taken;
  for (const auto& route : routes) {
    if (taken.size() == most_routes
        || (growth[route].exceeds({}) && !(used + growth[route]).fits(limits)))
      continue;
    used += growth[route];
    taken.push_back(route);
  }
  return taken;
}

rule_list merge_rules(const rule_list& wanted, const rule_list& observed,
                      const std::set<route_tag>& held, const std::string& default_set) {
  // Each kept rule is listed under the position of the wanted rule that it is to precede. If its
  // match is still wanted, that gives its rank. If not, it stays behind the rule that it follows,
  // and any new ones that outrank it.
  std::map<std::size_t, rule_list> kept;
  std::size_t position = 0;
  for (const auto& rule : observed) {
    const auto same = std::ranges::find_if(wanted, same_match_as(rule));
    if (same != wanted.end())
      position = static_cast<std::size_t>(same - wanted.begin()) + 1;
    if (!held.contains(owner_of(rule)))
      continue;
    if (same == wanted.end())
      position = behind_newcomers(rule, position, wanted, observed);
    kept[position].push_back(rule);
  }

  rule_list merged;
  const auto placeholder = placeholder_rule(default_set);
  for (std::size_t index = 0; index <= wanted.size(); ++index) {
    append(merged, find_or_empty(kept, index));
    if (index < wanted.size() && wanted[index] != placeholder
        && !held.contains(owner_of(wanted[index])))
      merged.push_back(wanted[index]);
  }
  return merged.empty() ? rule_list{placeholder} : merged;
}

bool adds_unowned_rules(const rule_list& wanted, const rule_list& observed) {
  return std::ranges::any_of(wanted, [&](const oci::routing_rule& rule) {
    return is_new_and_unowned(rule, observed) && rule != placeholder_rule(rule.backend_set);
  });
}

void postpone_listener_ends(rule_list& merged, const rule_list& observed,
                            const oci::limits& limits) {
  if (sum_of(merged, &oci::routing_rule::size).fits(limits) || by_owner(merged).empty())
    return;
  std::erase_if(merged,
                [&](const oci::routing_rule& rule) { return is_new_and_unowned(rule, observed); });
}

bool cuts_off_held_rules(const rule_list& merged, const rule_list& wanted,
                         const rule_list& observed) {
  const auto new_end = std::ranges::find_if(
      merged, [&](const oci::routing_rule& rule) { return is_new_and_unowned(rule, observed); });
  return std::any_of(new_end, merged.end(), is_route_rule_missing_from(wanted));
}

bool removes_ahead_of_held_rules(const rule_list& merged, const rule_list& wanted,
                                 const rule_list& observed) {
  const auto is_left_out = is_route_rule_missing_from(merged);
  return std::ranges::any_of(observed, is_left_out) && std::ranges::any_of(wanted, is_left_out);
}

} // namespace troupe::rules
