#include "adapters/traffic/served_routes.hpp"

#include "messages/base/differences.hpp"

namespace troupe::traffic {
namespace {

bool is_before(const proxy_entry* one, const proxy_entry* other) {
  if (one->rule.get() != other->rule.get())
    return std::less{}(one->rule.get(), other->rule.get());
  return std::tie(one->origin.route, one->origin.kind)
         < std::tie(other->origin.route, other->origin.kind);
}

std::vector<const proxy_entry*> sorted_entries(const table_map& tables,
                                               const std::vector<std::string>& ids) {
  std::vector<const proxy_entry*> entries;
  for (const auto& id : ids)
    if (const auto& table = find_or_empty(tables, id))
      for (const auto& [number, port] : table->ports)
        for (const auto& entry : port.entries)
          if (!entry.origin.kind.empty())
            entries.push_back(&entry);
  std::ranges::sort(entries, is_before);
  return entries;
}

template <class Key>
void count_use(std::map<Key, served_routes::uses>& all, const Key& key, const service_port* target,
               int step) {
  auto& [count, targets] = all[key];
  if (target != nullptr)
    add_uses(targets, *target, step);
  count += step;
  if (count == 0)
    all.erase(key);
}

} // namespace

entry_changes changes_between(const table_map& before, const table_map& after) {
  const auto ids = differing_keys(before, after);
  const auto earlier = sorted_entries(before, ids);
  const auto later = sorted_entries(after, ids);
  entry_changes changes;
  std::ranges::set_difference(later, earlier, std::back_inserter(changes.added), is_before);
  std::ranges::set_difference(earlier, later, std::back_inserter(changes.removed), is_before);
  return changes;
}

served_routes::changed_keys served_routes::follow(const entry_changes& changes) {
  changed_keys changed;
  const auto count = [&](const proxy_entry& entry, int step) {
    const auto& route = changed.routes.emplace_back(entry.origin.kind, entry.origin.route);
    count_use(routes, route, nullptr, step);
    if (!entry.rule)
      return;
    for (const auto& backend : entry.rule->backends) {
      if (!backend.destination)
        continue;
      const auto& target = changed.ports.emplace_back(backend.destination->target);
      count_use(routes, route, &target, step);
      count_use(ports, target, &target, step);
    }
  };
  for (const auto* each : changes.added)
    count(*each, 1);
  for (const auto* each : changes.removed)
    count(*each, -1);
  // Where there is room for only some, which get it must not depend on any address.
  std::ranges::sort(changed.routes);
  std::ranges::sort(changed.ports);
  return changed;
}

} // namespace troupe::traffic
