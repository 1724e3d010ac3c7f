#pragma once

#include "actors/runtime/environment.hpp"

namespace troupe {

/// What one actor's reconciles read, kept current by the sources.
class subscriptions {
public:
  /// Answers at once if subscribed already, and otherwise when the snapshot arrives.
  reply<shared<object_set>> read(const runtime_environment& env, const subscriber_actor& self,
                                 const topic& wanted, likeness are_alike);

  /// Returns whether something that was read has changed since.
  bool apply(const changes& news);

  /// The whole object last fetched for a subscription by key, for a kind loaded on demand.
  shared<object>& loaded(const topic& subscribed) { return loaded_[subscribed]; }

  shared<std::vector<topic>> topics();

  /// Ends the subscriptions that were not read since the last call.
  void drop_unread(const runtime_environment& env, caf::actor_id self);
  void drop_all(const runtime_environment& env, caf::actor_id self);

private:
  struct subscription {
    topic to;
    likeness are_alike = nullptr;
    /// The selected objects, or null until the snapshot arrives.
    shared<object_set> objects;
    bool was_read = false;
  };

  struct waiting_read {
    topic to;
    likeness are_alike = nullptr;
    promise<shared<object_set>> reader;
  };

  /// Null if there is none.
  subscription* find(const topic& wanted, likeness are_alike);

  /// In the order of their topics.
  std::vector<subscription> all_;
  std::vector<waiting_read> waiting_;
  std::map<topic, shared<object>> loaded_;
  /// The list of subscriptions for the console, or null when it is out of date.
  shared<std::vector<topic>> topics_;
};

} // namespace troupe
