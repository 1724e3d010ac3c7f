#pragma once

#include "actors/runtime/selection.hpp"
#include "messages/base/copy_on_write.hpp"

namespace troupe {

/// The objects of one kind, and those that each term selects. All who ask for a term share one
/// snapshot, which is copied if it changes while any of them holds it.
class object_index {
public:
  const object_set& all() const { return *all_; }
  shared<object_set> snapshot(const std::string& lookup) const;

  /// Each returns the terms whose selections it has changed.
  std::set<std::string> put(const shared<object>& current);
  std::set<std::string> erase(const object_key& key);

private:
  void unindex(const std::string& lookup, const object_key& key);

  copy_on_write<object_set> all_ = object_set{};
  std::map<symbol, copy_on_write<object_set>> by_term_;
};

} // namespace troupe
