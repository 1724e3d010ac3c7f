#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace troupe::haproxy {

/// Keeps one key in a `leased_map`, which must outlive it.
using lease = std::shared_ptr<const void>;
using lease_list = std::vector<lease>;

/// A map whose keys stay for as long as someone has a lease on them. Whatever is made of a route
/// keeps leases on what it needs, so an edit finds what has come and gone without a search.
template <class Value>
class leased_map {
public:
  leased_map() = default;
  leased_map(const leased_map&) = delete;
  leased_map& operator=(const leased_map&) = delete;

  /// The value replaces any that the key has.
  lease hold(std::string key, const Value& value) {
    const auto [place, is_new] = slots_.try_emplace(std::move(key));
    auto& [held, shared_lease] = place->second;
    if (is_new || held != value) {
      held = value;
      changed_.insert(place->first);
    }
    if (!is_new)
      return shared_lease.lock();
    const lease made{&held, [this, place](const void* /*value*/) {
                       changed_.insert(std::move(slots_.extract(place).key()));
                     }};
    shared_lease = made;
    return made;
  }

  const Value* find(const std::string& key) const {
    const auto found = slots_.find(key);
    return found == slots_.end() ? nullptr : &found->second.value;
  }

  void for_each(auto visit) const {
    for (const auto& [key, each] : slots_)
      visit(key, each.value);
  }

  /// The keys that have come, gone or got another value since the last call.
  std::set<std::string> take_changed() { return std::exchange(changed_, {}); }

private:
  struct slot {
    Value value{};
    std::weak_ptr<const void> shared_lease;
  };

  std::map<std::string, slot> slots_;
  std::set<std::string> changed_;
};

} // namespace troupe::haproxy
