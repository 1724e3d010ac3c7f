#pragma once

#include "actors/common/gateway_options.hpp"

namespace troupe {

/// Says when an actor's next drift check is due. The checks of a large fleet would fill the limit
/// on requests to OCI, and drains would queue behind them. So they take turns, and come less often.
class drift_timer {
public:
  /// A check that makes several requests should take several turns.
  explicit drift_timer(const gateway_options& options, int turns_per_check = 1)
      : interval_(options.drift_interval),
        turns_(options.drift_turns),
        turns_per_check_(turns_per_check) {}

  /// `instant::max()` if there are no checks. Once the interval has passed it takes its turns, and
  /// keeps to them.
  instant next_after(instant last_check, instant now) {
    if (interval_ == 0s)
      return instant::max();
    if (now < last_check + interval_)
      return last_check + interval_;
    if (std::exchange(turn_follows_, last_check) != last_check)
      for (int taken = 0; taken < turns_per_check_; ++taken)
        turn_ = turns_->take_turn("OCI", now);
    return turn_;
  }

private:
  duration interval_;
  std::shared_ptr<pacer> turns_;
  int turns_per_check_;
  std::optional<instant> turn_follows_;
  instant turn_;
};

} // namespace troupe
