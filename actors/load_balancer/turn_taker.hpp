#pragma once

#include "actors/rules/diff.hpp"

namespace troupe {

/// Chooses between endpoint writes and the rest. Endpoints go first, since a stale backend fails
/// requests, and first among them those that take one out of service. But nothing waits for ever.
class turn_taker {
public:
  /// `proxy_set` is the backend set of the fallback proxy's pods. `is_other_urgent` says that
  /// `other` stands in for a drain, by moving a rule off a set that no longer follows its pods.
  std::optional<rules::planned_write> choose(const std::vector<oci::write>& endpoint_writes,
                                             std::optional<rules::planned_write> other,
                                             const oci::configuration& observed = {},
                                             const std::string& proxy_set = {},
                                             bool is_other_urgent = false);

private:
  /// The most urgent comes first. The proxy's pods serve every Service, but they wait for their
  /// drain, whereas a Service's pods stop when their delay is over.
  enum class urgency : std::uint8_t { lost_proxy_pod, drain, proxy_drain, none };

  struct waiting_set {
    std::string name;
    int passed_over = 0;
  };

  static urgency urgency_of(const oci::backend_set& next, const oci::configuration& observed,
                            const std::string& proxy_set);
  static int most_passes(urgency level);
  bool lets_other_through(urgency level, bool is_other_urgent);
  void update_queue(const std::vector<oci::write>& writes);

  /// The sets that are out of date, the longest waiting first.
  std::vector<waiting_set> queue_;
  int passed_over_ = 0;
};

} // namespace troupe
