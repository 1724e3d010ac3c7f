#include "actors/rules/core/parent_entries.hpp"

#include "actors/rules/core/conditions.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

auto same_entry_as(const parent_status& one) {
  return [&](const parent_status& other) {
    return other.controller_name == one.controller_name && other.parent == one.parent;
  };
}

} // namespace

std::vector<parent_status>
with_entries_for(std::vector<parent_status> entries, const std::vector<parent_status>& wanted,
                 const entry_filter& is_ours,
                 const std::function<void(std::size_t index, parent_status& entry)>& judge) {
  std::erase_if(entries, [&](const parent_status& entry) {
    return is_ours(entry) && std::ranges::none_of(wanted, same_entry_as(entry));
  });
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (!is_ours(wanted[index]))
      continue;
    auto entry = std::ranges::find_if(entries, same_entry_as(wanted[index]));
    if (entry == entries.end())
      entry = entries.insert(entry, wanted[index]);
    entry->verbatim = {};
    judge(index, *entry);
  }
  return entries;
}

bool same_status(const std::vector<parent_status>& one, const std::vector<parent_status>& other) {
  const auto meaning = [](const parent_status& entry) {
    return std::tie(entry.parent, entry.controller_name, entry.conditions);
  };
  return std::ranges::equal(one, other, {}, meaning, meaning);
}

std::vector<notice> notices_between(const std::vector<parent_status>& before,
                                    const std::vector<parent_status>& after) {
  std::vector<notice> notices;
  for (const auto& entry : after) {
    const auto old = std::ranges::find_if(before, same_entry_as(entry));
    for (auto& news : notices_between(
             old == before.end() ? std::vector<condition>{} : old->conditions, entry.conditions)) {
      if (news.reason == not_accepted_reason || news.reason == unresolved_reason)
        continue;
      news.message = entry.parent.type.kind + " " + entry.parent.key.name + ": " + news.message;
      // Several parentRefs may name one Gateway.
      if (!contains(notices, news.message, &notice::message))
        notices.push_back(std::move(news));
    }
  }
  return notices;
}

} // namespace troupe::rules
