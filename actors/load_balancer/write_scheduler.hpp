#pragma once

#include "actors/rules/diff/planned_write.hpp"

namespace troupe {

/// Chooses between endpoint writes and the rest. Endpoints go first, since a stale backend fails
/// requests, and first among them those that take one out of service. But nothing waits for ever.
class write_scheduler {
public:
  /// `proxy_set` is the backend set of the fallback proxy's pods. If `other` is urgent, it queues
  /// as a drain does. No write to one of `bypassed_sets` is urgent.
  std::optional<rules::planned_write> choose(const std::vector<oci::write>& endpoint_writes,
                                             std::optional<rules::planned_write> other,
                                             const oci::configuration& observed = {},
                                             const std::string& proxy_set = {},
                                             const std::set<std::string>& bypassed_sets = {});

private:
  /// The most urgent comes first. The proxy's pods serve every Service, but they wait for their
  /// drain, whereas a Service's pods stop when their delay is over.
  enum class urgency : std::uint8_t { lost_proxy_pod, drain, proxy_drain, none };

  struct queued_write {
    /// The name is empty for the urgent write that is not of endpoints.
    std::string set_name;
    rules::planned_write planned;
    urgency level = urgency::none;
    int passed_over = 0;
  };

  static urgency urgency_of(const oci::backend_set& next, const oci::configuration& observed,
                            const std::string& proxy_set);
  static int most_passes(urgency level);
  void update_queue(std::vector<queued_write> due);

  /// The longest waiting comes first.
  std::vector<queued_write> queue_;
  /// How often in a row the write that is not in the queue has had to wait.
  int passed_over_ = 0;
};

} // namespace troupe
