#pragma once

#include "actors/runtime/object_index.hpp"
#include "messages/actors.hpp"

namespace troupe {

/// The objects of one kind, and who subscribes to what. Changes are gathered and then flushed, so
/// that each subscriber gets a whole list's changes as one message.
class cache {
public:
  explicit cache(const kind& type) : type_(&type) {}

  void add_subscriber(const subscribe& request);
  void remove_subscriber(const unsubscribe& request);
  void drop_subscribers() {
    terms_.clear();
    unsent_.clear();
  }

  /// Until this is called, subscribers hear nothing: what is not known yet is not empty.
  void mark_complete();

  /// An object with a new UID is a deletion and an addition.
  void put(const shared<object>& current);
  void erase(const object_key& key);
  void flush();

  const object_set& objects() const { return index_.all(); }

private:
  struct subscription {
    subscriber_actor actor;
    /// As in `subscribe`.
    likeness are_alike = nullptr;

    caf::actor_id id() const { return actor.id(); }
  };

  struct term {
    /// In the order of the actors' ids.
    std::vector<subscription> subscribers;
    /// What it selects, or null if that has changed since it was last sent.
    shared<object_set> objects;
  };

  const shared<object_set>& snapshot(const symbol& lookup);
  void note(const symbol& lookup, change what);
  void send(const symbol& lookup, const shared<std::vector<change>>& items);
  void send_snapshot(const subscription& receiver, const symbol& lookup);

  const kind* type_;
  bool complete_ = false;
  object_index index_;
  /// Those that have subscribers.
  std::map<symbol, term> terms_;
  std::map<symbol, std::vector<change>> unsent_;
};

} // namespace troupe
