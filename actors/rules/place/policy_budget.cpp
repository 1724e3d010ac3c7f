#include "actors/rules/place/policy_budget.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/place/host_guards.hpp"
#include "messages/base/collections.hpp"

namespace troupe::rules {

bool may_meet(const slot& one, const slot& other) {
  return overlap(one.host(), other.host()) && overlap(one.paths, other.paths);
}

void policy_budget::add_slot(table_entry& entry, route_match match) {
  const auto condition = to_condition(entry.hostname, port, match);
  auto paths = path_tests(match);
  slots.push_back(
      {&entry, std::move(match), std::move(paths), print(condition), size_as_rule(condition)});
}

void policy_budget::add_needs_of(std::size_t index, addition& more) const {
  const auto& own = slots[index];
  if (!own.is_written)
    more.slots.insert(index);
  for (std::size_t above = 0; above < index; ++above) {
    if (!may_meet(slots[above], own))
      continue;
    if (!slots[above].is_written)
      more.slots.insert(above);
    if (const auto& host = slots[above].host();
        own.host().empty() && !host.empty() && !guarded_hostnames.contains(host))
      more.guarded_hostnames.insert(host);
  }
}

oci::policy_size policy_budget::used_with(const addition& more) const {
  const auto size = used + sum_of(more.slots, [&](auto index) { return slots[index].size; });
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
