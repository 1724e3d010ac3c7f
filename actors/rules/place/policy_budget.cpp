#include "actors/rules/place/policy_budget.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/place/host_guards.hpp"
#include "messages/base/collections.hpp"

namespace troupe::rules {

bool may_meet(const slot& one, const slot& other) {
  return overlap(one.host(), other.host()) && overlap(one.paths, other.paths);
}

void slot::set_match(route_match tested) {
  match = std::move(tested);
  paths = path_tests(match);
}

routing_condition policy_budget::condition_of(std::size_t index) const {
  return to_condition(slots[index].host(), port, slots[index].match);
}

overlap_index policy_budget::index_of(bool (*is_listed)(const slot&)) const {
  return overlap_index{map_to_vector(slots, [&](const slot& each) {
    return overlap_index::entry{each.host(), &each.paths, is_listed(each)};
  })};
}

void policy_budget::add_needs_of(std::size_t index, addition& more,
                                 const oci::limits& limits) const {
  const auto& own = slots[index];
  if (!own.is_written)
    more.slots.insert(index);
  if (!overlaps)
    overlaps = index_of([](const slot&) { return true; });
  overlaps->any_of(index, [&](std::size_t other) {
    if (other >= index)
      return false;
    if (!slots[other].is_written)
      more.slots.insert(other);
    if (const auto& host = slots[other].host();
        own.host().empty() && !host.empty() && !guarded_hostnames.contains(host))
      more.guarded_hostnames.insert(host);
    return more.slots.size() > std::max(limits.conditions_per_policy, limits.rules_per_policy);
  });
}

oci::policy_size policy_budget::used_with(const addition& more) const {
  const auto size =
      used + sum_of(more.slots, [&](auto index) { return size_as_rule(condition_of(index)); });
  if (more.guarded_hostnames.empty())
    return size;
  auto all = more.guarded_hostnames;
  all.insert(guarded_hostnames.begin(), guarded_hostnames.end());
  return size + size_of(host_guards(all, port, true))
         - size_of(host_guards(guarded_hostnames, port, true));
}

void policy_budget::reserve(const addition& more) {
  used = used_with(more);
  guarded_hostnames.insert(more.guarded_hostnames.begin(), more.guarded_hostnames.end());
  for (const auto index : more.slots)
    slots[index].is_written = true;
}

} // namespace troupe::rules
