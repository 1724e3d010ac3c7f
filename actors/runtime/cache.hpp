#pragma once

#include "actors/runtime/selection.hpp"
#include "messages/actors.hpp"

#include <set>
#include <unordered_map>

namespace troupe {

/// The objects of one kind, their index, and who subscribes to what. Changes are gathered and
/// then flushed, so that each subscriber gets a whole list's changes as one message.
class cache {
public:
  explicit cache(const kind& type) : type_(&type) {}

  void add_subscriber(const subscribe& request);
  void remove_subscriber(const unsubscribe& request);
  void drop_subscribers() { subscribers_.clear(); }

  /// Until this is called, subscribers hear nothing: what is not known yet is not empty.
  void mark_complete();

  /// An object with a new UID is a deletion and an addition.
  void put(const shared<object>& current);
  void erase(const object_key& key);
  void flush();

  const object_map& objects() const { return objects_; }
  /// The cached object, or null.
  shared<object> find(const object_key& key) const;

private:
  void note(const std::string& lookup, change what);
  void unindex(const std::string& lookup, const object_key& key);
  void send_snapshot(const subscriber_actor& subscriber, const std::string& lookup) const;

  const kind* type_;
  bool complete_ = false;
  object_map objects_;
  std::unordered_map<std::string, std::set<object_key>> index_;
  std::map<std::string, std::map<caf::actor_id, subscriber_actor>> subscribers_;
  std::map<std::string, std::vector<change>> unsent_;
};

} // namespace troupe
