#include "actors/runtime/cache.hpp"

#include "actors/runtime/actor_base.hpp"

#include <unordered_map>

namespace troupe {
namespace {

/// A term with at most this many subscribers also sends them the versions that do not wake them, so
/// that the older ones are freed.
constexpr std::size_t few_subscribers = 8;

/// That of a supervisor, which needs no snapshot but the first.
constexpr likeness only_changes = nullptr;

} // namespace

void cache::add_subscriber(const subscribe& request) {
  // Its snapshot has the changes that the others are yet to hear of.
  if (auto unsent = unsent_.extract(request.lookup))
    send(request.lookup, share(std::move(unsent.mapped())));
  auto& all = terms_[request.lookup].subscribers;
  const auto place = std::ranges::upper_bound(all, request.subscriber.id(), {}, &subscription::id);
  const auto added = all.insert(place, {request.subscriber, request.are_alike});
  if (complete_)
    send_snapshot(*added, request.lookup);
}

void cache::remove_subscriber(const unsubscribe& request) {
  const auto found = terms_.find(request.lookup);
  if (found == terms_.end())
    return;
  auto& all = found->second.subscribers;
  const auto own = std::ranges::equal_range(all, request.subscriber, {}, &subscription::id);
  if (const auto ended = std::ranges::find(own, request.are_alike, &subscription::are_alike);
      ended != own.end())
    all.erase(ended);
  if (all.empty()) {
    unsent_.erase(request.lookup);
    terms_.erase(found);
  }
}

void cache::mark_complete() {
  if (std::exchange(complete_, true))
    return;
  for (const auto& [lookup, subscribed] : terms_)
    for (const auto& each : subscribed.subscribers)
      send_snapshot(each, lookup);
}

void cache::put(const shared<object>& current) {
  const auto& key = current->meta.key;
  auto old = objects().find(key);
  if (old && old->meta.uid != current->meta.uid) {
    erase(key);
    old.reset();
  }
  const auto before = old ? lookups_of(*old) : std::set<std::string>{};
  const auto after = lookups_of(*current);
  for (const auto& lookup : index_.put(current))
    note(lookup, {key, before.contains(lookup) ? old : nullptr,
                  after.contains(lookup) ? current : nullptr});
}

void cache::erase(const object_key& key) {
  const auto old = objects().find(key);
  for (const auto& lookup : index_.erase(key))
    note(lookup, {key, old, nullptr});
}

void cache::flush() {
  for (auto& [lookup, items] : std::exchange(unsent_, {}))
    send(lookup, share(std::move(items)));
}

const shared<object_set>& cache::snapshot(const symbol& lookup) {
  auto& objects = terms_.at(lookup).objects;
  if (!objects)
    objects = index_.snapshot(lookup);
  return objects;
}

void cache::note(const symbol& lookup, change what) {
  const auto found = terms_.find(lookup);
  if (!complete_ || found == terms_.end())
    return;
  found->second.objects.reset();
  unsent_[lookup].push_back(std::move(what));
}

void cache::send(const symbol& lookup, const shared<std::vector<change>>& items) {
  const auto& all = terms_.at(lookup).subscribers;
  std::unordered_map<likeness, bool> is_news;
  for (const auto& [actor, are_alike] : all) {
    if (are_alike == only_changes) {
      tell(actor, changes{type_, lookup, are_alike, changes::sort::news, nullptr, items});
      continue;
    }
    if (!is_news.contains(are_alike))
      is_news[are_alike] = std::ranges::any_of(*items, [&](const change& each) {
        return tells_apart(are_alike, each.before, each.current);
      });
    const auto sort = is_news[are_alike] ? changes::sort::news : changes::sort::refresh;
    if (sort == changes::sort::news || all.size() <= few_subscribers)
      tell(actor, changes{type_, lookup, are_alike, sort, snapshot(lookup), items});
  }
}

void cache::send_snapshot(const subscription& receiver, const symbol& lookup) {
  tell(receiver.actor,
       changes{type_, lookup, receiver.are_alike, changes::sort::snapshot, snapshot(lookup)});
}

} // namespace troupe
