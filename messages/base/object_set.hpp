#pragma once

#include "messages/base/object.hpp"

namespace troupe {

/// Objects of one kind, in the order of their keys. It holds nothing but a pointer to each.
class object_set {
public:
  using value_type = shared<object>;

  /// Most selections are empty, and share this.
  static const shared<object_set>& none() {
    static const auto empty = share(object_set{});
    return empty;
  }

  auto begin() const { return objects_.begin(); }
  auto end() const { return objects_.end(); }
  bool empty() const { return objects_.empty(); }
  std::size_t size() const { return objects_.size(); }

  /// Finds one object after another, and needs no search while they come in the set's order.
  class cursor {
  public:
    explicit cursor(const object_set& objects) : objects_(objects.objects_) {}

    shared<object> find(const object_key& key) {
      if (next_ == objects_.end() || key_of(*next_) != key)
        next_ = std::ranges::lower_bound(objects_, key, {}, key_of);
      return next_ != objects_.end() && key_of(*next_) == key ? *next_++ : nullptr;
    }

  private:
    const std::vector<shared<object>>& objects_;
    std::vector<shared<object>>::const_iterator next_ = objects_.begin();
  };

  /// The object with that key, or null.
  shared<object> find(const object_key& key) const { return cursor{*this}.find(key); }

  /// Replaces any that has the same key.
  void put(shared<object> current) {
    const auto& key = key_of(current);
    const auto place = empty() || key_of(objects_.back()) < key
                           ? objects_.end()
                           : std::ranges::lower_bound(objects_, key, {}, key_of);
    if (place != end() && key_of(*place) == key)
      *place = std::move(current);
    else
      objects_.insert(place, std::move(current));
  }

  void erase(const object_key& key) {
    const auto found = std::ranges::lower_bound(objects_, key, {}, key_of);
    if (found != end() && key_of(*found) == key)
      objects_.erase(found);
  }

  /// Calls `visit(before, after)` for each key under which the two sets do not hold the very same
  /// object. One of the two is null if its set lacks the key.
  void for_each_change_since(const object_set& earlier, auto visit) const {
    auto before = earlier.begin();
    for (const auto& after : objects_) {
      for (; before != earlier.end() && *before != after && key_of(*before) < key_of(after);
           ++before)
        visit(*before, nullptr);
      if (before != earlier.end() && *before == after)
        ++before;
      else if (before != earlier.end() && key_of(*before) == key_of(after))
        visit(*before++, after);
      else
        visit(nullptr, after);
    }
    for (; before != earlier.end(); ++before)
      visit(*before, nullptr);
  }

  /// Compares pointers, and not what they point to.
  bool operator==(const object_set&) const = default;

private:
  static const object_key& key_of(const shared<object>& each) { return each->meta.key; }

  std::vector<shared<object>> objects_;
};

} // namespace troupe
