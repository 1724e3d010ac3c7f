#pragma once

#include "actors/runtime/environment.hpp"

namespace troupe {

/// One actor's copies of what its reconciles read, kept current by the sources.
class subscriptions {
public:
  /// Answers at once if subscribed already, and otherwise when the snapshot arrives.
  reply<shared<object_map>> read(const runtime_environment& env, const subscriber_actor& self,
                                 const kind& type, const std::string& lookup);

  /// Returns whether something that was read has changed since.
  bool apply(const changes& news);

  /// The whole object last fetched for a subscription by key, for a kind loaded on demand.
  shared<object>& loaded(const kind& type, const std::string& lookup);

  shared<std::vector<topic>> topics();

  /// Ends the subscriptions that were not read since the last call.
  void drop_unread(const runtime_environment& env, caf::actor_id self);
  void drop_all(const runtime_environment& env, caf::actor_id self);

private:
  struct mirror {
    /// The selected objects, or null until the snapshot arrives.
    std::shared_ptr<object_map> objects;
    std::vector<promise<shared<object_map>>> waiting;
    shared<object> loaded;
    bool was_read = false;
  };

  std::map<topic, mirror> mirrors_;
  /// The list of subscriptions for the console, or null when it is out of date.
  shared<std::vector<topic>> topics_;
};

} // namespace troupe
