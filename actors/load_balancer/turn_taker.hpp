#pragma once

#include "actors/rules/diff.hpp"

#include <algorithm>

namespace troupe {

/// Chooses between endpoint writes and the rest. Endpoints go first, since a stale backend fails
/// requests; but neither a busy Service nor all of them together can keep the others waiting.
class turn_taker {
public:
  static constexpr int endpoint_writes_in_a_row = 3;

  std::optional<rules::planned_write> choose(const std::vector<oci::write>& endpoint_writes,
                                             std::optional<rules::planned_write> other) {
    update_queue(endpoint_writes);
    if (queue_.empty() || (other && passed_over_ >= endpoint_writes_in_a_row)) {
      passed_over_ = 0;
      return other;
    }
    passed_over_ = other ? passed_over_ + 1 : 0;
    const auto first = std::ranges::find(endpoint_writes, queue_.front(), target);
    queue_.erase(queue_.begin());
    return rules::planned_write{*first};
  }

private:
  static std::string target(const oci::write& change) { return oci::target_of(change); }

  void update_queue(const std::vector<oci::write>& writes) {
    std::erase_if(queue_,
                  [&](const auto& name) { return std::ranges::count(writes, name, target) == 0; });
    for (const auto& change : writes)
      if (std::ranges::count(queue_, target(change)) == 0)
        queue_.push_back(target(change));
  }

  /// The sets that are out of date, the longest waiting first.
  std::vector<std::string> queue_;
  int passed_over_ = 0;
};

} // namespace troupe
