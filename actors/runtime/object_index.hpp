#pragma once

#include "actors/runtime/selection.hpp"

namespace troupe {

/// The objects of one kind, and those that each term selects. All who ask for a term share one
/// snapshot, which is copied before the next change to it.
class object_index {
public:
  const object_set& all() const { return *all_.objects; }
  shared<object_set> snapshot(const std::string& lookup);

  /// Each returns the terms whose selections it has changed.
  std::set<std::string> put(const shared<object>& current);
  std::set<std::string> erase(const object_key& key);

private:
  struct selected {
    std::shared_ptr<object_set> objects = std::make_shared<object_set>();
    bool is_shared = false;

    object_set& edit();
    shared<object_set> snapshot();
  };

  void unindex(const std::string& lookup, const object_key& key);

  selected all_;
  std::map<symbol, selected> by_term_;
};

} // namespace troupe
