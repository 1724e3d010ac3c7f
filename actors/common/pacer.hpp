#pragma once

#include "messages/base/time.hpp"

#include <map>
#include <mutex>
#include <string>

namespace troupe {

/// Hands out turns at a steady rate, after a short burst. Any thread may use it.
class pacer {
public:
  static constexpr int burst = 5;

  /// A rate of 0 sets no limit.
  explicit pacer(double per_second)
      : spacing_(per_second > 0 ? std::chrono::duration_cast<duration>(1s / per_second) : 0s) {}

  /// When the caller may go ahead. Each `queue` has the whole rate. A turn that goes unused is not
  /// given back.
  instant take_turn(const std::string& queue, instant now) {
    const std::scoped_lock lock{mutex_};
    auto& refilled_at = refilled_at_[queue];
    refilled_at = std::max(refilled_at, now) + spacing_;
    return std::max(now, refilled_at - (burst * spacing_));
  }

private:
  duration spacing_;
  std::mutex mutex_;
  /// When each queue's bucket of turns will be full again.
  std::map<std::string, instant> refilled_at_;
};

} // namespace troupe
