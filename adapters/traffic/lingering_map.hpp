#pragma once

#include "messages/base/time.hpp"

#include <limits>
#include <map>
#include <optional>

namespace troupe::traffic {

/// Requests end after their route or their pod has gone, and Prometheus has yet to scrape them.
inline constexpr duration linger_time = 10min;

/// A value for each key that is present, or was within the linger time.
template <class Key, class Value>
class lingering_map {
public:
  struct entry {
    Value value;
    std::optional<instant> gone_since;
  };

  lingering_map() = default;
  explicit lingering_map(std::size_t capacity) : capacity_(capacity) {}

  /// `present` is a map with the same keys. A new key gets an empty value if there is room, and
  /// never takes that of another.
  void follow(const auto& present, instant now) {
    for (auto& [key, each] : entries_)
      each.gone_since =
          present.contains(key) ? std::nullopt : std::optional{each.gone_since.value_or(now)};
    std::erase_if(entries_, [&](const auto& each) {
      return now - each.second.gone_since.value_or(now) >= linger_time;
    });
    for (const auto& each : present)
      if (entries_.size() < capacity_)
        entries_.try_emplace(each.first);
  }

  auto* find(const Key& key) { return value_in(entries_, key); }
  const auto* find(const Key& key) const { return value_in(entries_, key); }

  const std::map<Key, entry>& entries() const { return entries_; }

private:
  static auto* value_in(auto& entries, const Key& key) {
    const auto found = entries.find(key);
    return found == entries.end() ? nullptr : &found->second.value;
  }

  std::size_t capacity_ = std::numeric_limits<std::size_t>::max();
  std::map<Key, entry> entries_;
};

} // namespace troupe::traffic
