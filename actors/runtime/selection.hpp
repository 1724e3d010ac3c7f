#pragma once

#include "messages/base/object.hpp"

#include <set>

namespace troupe {

using object_map = std::map<object_key, shared<object>>;

/// What a subscription is to.
struct topic {
  const kind* type = nullptr;
  std::string lookup;

  auto operator<=>(const topic&) const = default;
};

/// Every term that selects the object.
inline std::set<std::string> lookups_of(const object& indexed) {
  const auto own = indexed.index_keys();
  std::set<std::string> lookups{own.begin(), own.end()};
  lookups.insert(to_string(indexed.meta.key));
  lookups.insert(every_object);
  return lookups;
}

/// The objects that matched a term at one moment, in key order. Taking one copies nothing.
template <class T>
class selection {
public:
  struct iterator {
    object_map::const_iterator position;

    shared<T> operator*() const { return std::static_pointer_cast<const T>(position->second); }
    void operator++() { ++position; }
    bool operator==(const iterator&) const = default;
  };

  explicit selection(shared<object_map> objects) : objects_(std::move(objects)) {}

  iterator begin() const { return {objects_->begin()}; }
  iterator end() const { return {objects_->end()}; }
  bool empty() const { return objects_->empty(); }

  std::vector<shared<T>> to_vector() const {
    return map_to_vector(
        *objects_, [](const auto& each) { return std::static_pointer_cast<const T>(each.second); });
  }

  /// The selected object with that key, or null.
  shared<T> find(const object_key& key) const {
    const iterator found{objects_->find(key)};
    return found == end() ? nullptr : *found;
  }

private:
  shared<object_map> objects_;
};

} // namespace troupe
