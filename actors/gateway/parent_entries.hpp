#pragma once

#include "actors/common/writes.hpp"

namespace troupe {

/// For a route or a policy, whose status has an entry for each parent. Writes nothing if that is
/// unchanged.
template <class T>
task<result<done>> save_parent_entries(context& self, std::vector<parent_status> entries,
                                       rules::entry_filter is_ours) {
  auto changed = *self.subject<T>();
  std::vector<shown_condition> shown;
  for (const auto& entry : entries)
    if (is_ours(entry))
      add_shown(shown,
                entry.parent.type.kind + " "
                    + to_string(entry.parent.resolved_from(changed.meta.key.ns)),
                entry.conditions);
  self.show_conditions(std::move(shown));
  if (rules::same_status(entries, changed.status))
    co_return done{};

  auto notices = rules::notices_between(changed.status, entries);
  changed.status = std::move(entries);
  co_return co_await save_status(self, std::move(changed), std::move(notices));
}

} // namespace troupe
