#include "actors/runtime/subscriptions.hpp"

#include "actors/runtime/actor_base.hpp"

namespace troupe {

reply<shared<object_map>> subscriptions::read(const runtime_environment& env,
                                              const subscriber_actor& self, const kind& type,
                                              const std::string& lookup) {
  const auto source = env.sources.find(&type);
  if (source == env.sources.end())
    throw std::logic_error{"no watcher or board holds the kind " + std::string{type.name}};
  const auto [entry, is_new] = mirrors_.try_emplace({&type, lookup});
  auto& copy = entry->second;
  copy.was_read = true;
  if (is_new) {
    tell(source->second, subscribe{self, lookup});
    topics_.reset();
  }
  if (copy.objects)
    return {shared<object_map>{copy.objects}};
  return copy.waiting.emplace_back().get_reply();
}

bool subscriptions::apply(const changes& news) {
  const auto entry = mirrors_.find({news.type, news.lookup});
  // News of an ended subscription may still be on its way.
  if (entry == mirrors_.end() || (!entry->second.objects && !news.is_snapshot))
    return false;

  auto& copy = entry->second;
  // Many subscriptions find nothing, and share this. It is copied before any change, as below.
  static const auto nothing = std::make_shared<object_map>();
  if (news.is_snapshot)
    copy.objects = news.items.empty() ? nothing : std::make_shared<object_map>();
  else if (copy.objects.use_count() > 1) // A selection still shows the old state.
    copy.objects = std::make_shared<object_map>(*copy.objects);
  for (const auto& [key, current] : news.items) {
    if (current)
      (*copy.objects)[key] = current;
    else
      copy.objects->erase(key);
  }
  for (const auto& reader : std::exchange(copy.waiting, {}))
    reader.answer(shared<object_map>{copy.objects});
  return !news.is_snapshot;
}

shared<object>& subscriptions::loaded(const kind& type, const std::string& lookup) {
  return mirrors_.at({&type, lookup}).loaded;
}

shared<std::vector<topic>> subscriptions::topics() {
  if (!topics_)
    topics_ = share(map_to_vector(mirrors_, [](const auto& each) { return each.first; }));
  return topics_;
}

void subscriptions::drop_unread(const runtime_environment& env, caf::actor_id self) {
  for (auto entry = mirrors_.begin(); entry != mirrors_.end();) {
    if (std::exchange(entry->second.was_read, false)) {
      ++entry;
      continue;
    }
    tell(env.sources.at(entry->first.type), unsubscribe{self, entry->first.lookup});
    topics_.reset();
    entry = mirrors_.erase(entry);
  }
}

void subscriptions::drop_all(const runtime_environment& env, caf::actor_id self) {
  for (auto& [subscription, copy] : mirrors_)
    copy.was_read = false;
  drop_unread(env, self);
}

} // namespace troupe
