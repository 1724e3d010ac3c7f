#pragma once

#include "messages/base/time.hpp"

#include <map>
#include <mutex>

namespace troupe {

/// Hands out turns to launch at the rate that EC2 allows, which is quicker than being throttled and
/// backing off. Any thread may use it.
class launch_pacer {
public:
  static constexpr int burst = 5;

  explicit launch_pacer(int per_second = 2) : spacing_(duration{1s} / per_second) {}

  /// When the caller may launch. A turn that goes unused is not given back.
  instant take_turn(const std::string& region, instant now) {
    const std::scoped_lock lock{mutex_};
    auto& refilled_at = refilled_at_[region];
    refilled_at = std::max(refilled_at, now) + spacing_;
    return std::max(now, refilled_at - (burst * spacing_));
  }

private:
  duration spacing_;
  std::mutex mutex_;
  /// When each region's bucket of turns will be full again.
  std::map<std::string, instant> refilled_at_;
};

} // namespace troupe
