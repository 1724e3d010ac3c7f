#include "actors/runtime/cache.hpp"

#include "actors/runtime/actor_base.hpp"

namespace troupe {
namespace {

/// `objects_` answers the other terms itself, which saves an entry for each object.
bool needs_index(const std::string& lookup, const object_key& key) {
  return lookup != every_object && parse_key(lookup) != key;
}

} // namespace

void cache::add_subscriber(const subscribe& request) {
  subscribers_[request.lookup][request.subscriber.id()] = request.subscriber;
  if (complete_)
    send_snapshot(request.subscriber, request.lookup);
}

void cache::remove_subscriber(const unsubscribe& request) {
  const auto found = subscribers_.find(request.lookup);
  if (found == subscribers_.end())
    return;
  found->second.erase(request.subscriber);
  if (found->second.empty())
    subscribers_.erase(found);
}

void cache::mark_complete() {
  if (std::exchange(complete_, true))
    return;
  for (const auto& [lookup, subscribers] : subscribers_)
    for (const auto& [id, subscriber] : subscribers)
      send_snapshot(subscriber, lookup);
}

void cache::put(const shared<object>& current) {
  const auto& key = current->meta.key;
  const auto lookups = lookups_of(*current);
  if (const auto old = find(key)) {
    const bool is_replaced = old->meta.uid != current->meta.uid;
    for (const auto& lookup : lookups_of(*old))
      if (is_replaced || !lookups.contains(lookup))
        unindex(lookup, key);
  }
  objects_[key] = current;
  for (const auto& lookup : lookups) {
    if (needs_index(lookup, key))
      index_[lookup].insert(key);
    note(lookup, {key, current});
  }
}

void cache::erase(const object_key& key) {
  const auto old = objects_.extract(key);
  if (!old)
    return;
  for (const auto& lookup : lookups_of(*old.mapped()))
    unindex(lookup, old.key());
}

void cache::flush() {
  for (const auto& [lookup, items] : std::exchange(unsent_, {}))
    for (const auto& [id, subscriber] : subscribers_.at(lookup))
      tell(subscriber, changes{type_, lookup, false, items});
}

shared<object> cache::find(const object_key& key) const {
  return find_or_empty(objects_, key);
}

void cache::note(const std::string& lookup, change what) {
  if (complete_ && subscribers_.contains(lookup))
    unsent_[lookup].push_back(std::move(what));
}

void cache::unindex(const std::string& lookup, const object_key& key) {
  note(lookup, {key, nullptr});
  const auto found = index_.find(lookup);
  if (found == index_.end())
    return;
  found->second.erase(key);
  if (found->second.empty())
    index_.erase(found);
}

void cache::send_snapshot(const subscriber_actor& subscriber, const std::string& lookup) const {
  changes snapshot{type_, lookup, true, {}};
  if (lookup == every_object) {
    for (const auto& [key, current] : objects_)
      snapshot.items.push_back({key, current});
  } else {
    for (const auto& key : find_or_empty(index_, lookup))
      snapshot.items.push_back({key, objects_.at(key)});
  }
  if (const auto named = find(parse_key(lookup)))
    snapshot.items.push_back({named->meta.key, named});
  tell(subscriber, std::move(snapshot));
}

} // namespace troupe
