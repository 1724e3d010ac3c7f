#include "actors/runtime/subscriptions.hpp"

#include "actors/runtime/actor_base.hpp"

namespace troupe {

reply<shared<object_set>> subscriptions::read(const runtime_environment& env,
                                              const subscriber_actor& self, const topic& wanted,
                                              likeness are_alike) {
  const auto source = env.sources.find(wanted.type);
  if (source == env.sources.end())
    throw std::logic_error{"no watcher or board holds the kind " + std::string{wanted.type->name}};
  auto* known = find(wanted, are_alike);
  if (known == nullptr) {
    known = &*all_.insert(std::ranges::upper_bound(all_, wanted, {}, &subscription::to),
                          {wanted, are_alike});
    tell(source->second, subscribe{self, wanted.lookup, are_alike});
    topics_.reset();
  }
  known->was_read = true;
  if (known->objects)
    return {known->objects};
  return waiting_.emplace_back(wanted, are_alike).reader.get_reply();
}

bool subscriptions::apply(const changes& news) {
  const topic changed{news.type, news.lookup};
  auto* const known = find(changed, news.are_alike);
  // News of an ended subscription may still be on its way.
  if (known == nullptr || (!known->objects && news.is != changes::sort::snapshot))
    return false;
  known->objects = news.objects;
  for (auto& each : std::exchange(waiting_, {})) {
    if (each.to == changed && each.are_alike == news.are_alike)
      each.reader.answer(news.objects);
    else
      waiting_.push_back(std::move(each));
  }
  return news.is == changes::sort::news;
}

shared<std::vector<topic>> subscriptions::topics() {
  if (!topics_)
    topics_ = share(map_to_vector(all_, &subscription::to));
  return topics_;
}

void subscriptions::drop_unread(const runtime_environment& env, caf::actor_id self) {
  for (const auto& each : all_) {
    if (each.was_read)
      continue;
    tell(env.sources.at(each.to.type), unsubscribe{self, each.to.lookup, each.are_alike});
    loaded_.erase(each.to);
    topics_.reset();
  }
  std::erase_if(all_, [](const subscription& each) { return !each.was_read; });
  all_.shrink_to_fit();
  for (auto& each : all_)
    each.was_read = false;
}

void subscriptions::drop_all(const runtime_environment& env, caf::actor_id self) {
  for (auto& each : all_)
    each.was_read = false;
  drop_unread(env, self);
}

subscriptions::subscription* subscriptions::find(const topic& wanted, likeness are_alike) {
  const auto on_topic = std::ranges::equal_range(all_, wanted, {}, &subscription::to);
  const auto found = std::ranges::find(on_topic, are_alike, &subscription::are_alike);
  return found == on_topic.end() ? nullptr : &*found;
}

} // namespace troupe
