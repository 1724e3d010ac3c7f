#include "actors/runtime/object_index.hpp"

namespace troupe {
namespace {

/// `all_` answers the other terms itself, which saves an entry for each object.
bool needs_index(const std::string& lookup, const object_key& key) {
  return lookup != every_object && parse_key(lookup) != key;
}

} // namespace

shared<object_set> object_index::snapshot(const std::string& lookup) const {
  if (lookup == every_object)
    return all_.snapshot();
  if (const auto found = by_term_.find(lookup); found != by_term_.end())
    return found->second.snapshot();
  const auto named = all().find(parse_key(lookup));
  if (!named)
    return object_set::none();
  object_set one;
  one.put(named);
  return share(std::move(one));
}

std::set<std::string> object_index::put(const shared<object>& current) {
  const auto& key = current->meta.key;
  auto lookups = lookups_of(*current);
  const auto old = all().find(key);
  all_.edit().put(current);
  for (const auto& lookup : lookups)
    if (needs_index(lookup, key))
      by_term_[lookup].edit().put(current);
  if (old)
    for (const auto& lookup : old->index_keys())
      if (lookups.insert(lookup).second)
        unindex(lookup, key);
  return lookups;
}

std::set<std::string> object_index::erase(const object_key& key) {
  const auto old = all().find(key);
  if (!old)
    return {};
  auto lookups = lookups_of(*old);
  for (const auto& lookup : lookups)
    unindex(lookup, key);
  all_.edit().erase(key);
  return lookups;
}

void object_index::unindex(const std::string& lookup, const object_key& key) {
  const auto found = by_term_.find(lookup);
  if (found == by_term_.end())
    return;
  found->second.edit().erase(key);
  if (found->second->empty())
    by_term_.erase(found);
}

} // namespace troupe
