#pragma once

#include "messages/base/time.hpp"

#include <limits>
#include <map>
#include <vector>

namespace troupe::traffic {

/// Requests end after their route or their pod has gone, and Prometheus has yet to scrape them.
inline constexpr duration linger_time = 10min;

/// A value for each key that is present, or was within the linger time.
template <class Key, class Value>
class lingering_map {
public:
  lingering_map() = default;
  explicit lingering_map(std::size_t capacity) : capacity_(capacity) {}

  /// `present` is a map with the same keys, of which only those in `changed` may have come or gone
  /// since the last call. A new key gets an empty value if there is room, and never takes that of
  /// another.
  void follow(const auto& present, const std::vector<Key>& changed, instant now) {
    for (const auto& key : changed)
      if (present.contains(key))
        gone_since_.erase(key);
      else if (entries_.contains(key))
        gone_since_.emplace(key, now);
    const bool was_full = entries_.size() == capacity_;
    std::erase_if(gone_since_, [&](const auto& each) {
      return now - each.second >= linger_time && entries_.erase(each.first) > 0;
    });
    for (const auto& key : changed)
      if (entries_.size() < capacity_ && present.contains(key))
        entries_.try_emplace(key);
    for (auto each = present.begin();
         was_full && entries_.size() < capacity_ && each != present.end(); ++each)
      entries_.try_emplace(each->first);
  }

  auto* find(const Key& key) { return value_in(entries_, key); }
  const auto* find(const Key& key) const { return value_in(entries_, key); }

  const std::map<Key, Value>& entries() const { return entries_; }

private:
  static auto* value_in(auto& entries, const Key& key) {
    const auto found = entries.find(key);
    return found == entries.end() ? nullptr : &found->second;
  }

  std::size_t capacity_ = std::numeric_limits<std::size_t>::max();
  std::map<Key, Value> entries_;
  std::map<Key, instant> gone_since_;
};

} // namespace troupe::traffic
