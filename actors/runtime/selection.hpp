#pragma once

#include "messages/base/object_set.hpp"

#include <set>

namespace troupe {

using object_map = std::map<object_key, shared<object>>;

/// What a subscription is to.
struct topic {
  const kind* type = nullptr;
  symbol lookup;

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
    std::vector<shared<object>>::const_iterator position;

    shared<T> operator*() const { return std::static_pointer_cast<const T>(*position); }
    void operator++() { ++position; }
    bool operator==(const iterator&) const = default;
  };

  explicit selection(shared<object_set> objects = object_set::none())
      : objects_(std::move(objects)) {}

  iterator begin() const { return {objects_->begin()}; }
  iterator end() const { return {objects_->end()}; }
  bool empty() const { return objects_->empty(); }
  std::size_t size() const { return objects_->size(); }

  std::vector<shared<T>> to_vector() const {
    return map_to_vector(*objects_,
                         [](const auto& each) { return std::static_pointer_cast<const T>(each); });
  }

  /// The selected object with that key, or null.
  shared<T> find(const object_key& key) const {
    return std::static_pointer_cast<const T>(objects_->find(key));
  }

  /// `find`, as a function that is quicker for keys that come in order. It must not outlive this.
  auto finder() const {
    return [cursor = object_set::cursor{*objects_}](const object_key& key) mutable {
      return std::static_pointer_cast<const T>(cursor.find(key));
    };
  }

  const object_set& objects() const { return *objects_; }

  /// As that of `object_set`, with plain pointers.
  void for_each_change_since(const selection& earlier, auto visit) const {
    objects_->for_each_change_since(
        *earlier.objects_, [&](const shared<object>& before, const shared<object>& after) {
          visit(static_cast<const T*>(before.get()), static_cast<const T*>(after.get()));
        });
  }

private:
  shared<object_set> objects_;
};

/// An actor's reports. It has few kinds of them, and most have one.
class published_reports {
public:
  auto begin() const { return by_kind_.begin(); }
  auto end() const { return by_kind_.end(); }

  bool has_posted(const kind& type) const { return contains(by_kind_, &type, &entry::first); }

  const shared<object_set>& of(const kind& type) const {
    const auto* const found = find_by(by_kind_, &type, &entry::first);
    return found != nullptr ? found->second : object_set::none();
  }

  void replace(const kind& type, shared<object_set> reports) {
    std::erase_if(by_kind_, [&](const entry& each) { return each.first == &type; });
    by_kind_.emplace_back(&type, std::move(reports));
  }

private:
  using entry = std::pair<const kind*, shared<object_set>>;

  std::vector<entry> by_kind_;
};

} // namespace troupe
