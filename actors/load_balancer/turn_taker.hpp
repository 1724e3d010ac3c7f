#pragma once

#include "actors/rules/diff.hpp"

namespace troupe {

/// Chooses between endpoint writes and the rest. Endpoints go first, since a stale backend fails
/// requests, and first among them those that take one out of service. But nothing waits for ever.
class turn_taker {
public:
  /// How often in a row anything may be passed over.
  static constexpr int endpoint_writes_in_a_row = 3;

  /// The drain of `proxy_set` leads the others, since its pods serve every Service.
  std::optional<rules::planned_write> choose(const std::vector<oci::write>& endpoint_writes,
                                             std::optional<rules::planned_write> other,
                                             const oci::configuration& observed = {},
                                             const std::string& proxy_set = {});

private:
  struct waiting_set {
    std::string name;
    int passed_over = 0;
  };

  void update_queue(const std::vector<oci::write>& writes);

  /// The sets that are out of date, the longest waiting first.
  std::vector<waiting_set> queue_;
  int passed_over_ = 0;
};

} // namespace troupe
