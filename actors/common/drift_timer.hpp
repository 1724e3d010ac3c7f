#pragma once

#include "actors/common/gateway_options.hpp"

namespace troupe {

/// Says when an actor's next drift check is due. The checks of a large fleet would fill the limit
/// on requests to OCI, and drains would queue behind them. So they take turns, and come less often.
class drift_timer {
public:
  explicit drift_timer(const gateway_options& options)
      : interval_(options.drift_interval), turns_(options.drift_turns) {}

  /// `instant::max()` if there are no checks. Once the interval has passed it takes one turn, and
  /// keeps to that.
  instant next_after(instant last_check, instant now) {
    if (interval_ == 0s)
      return instant::max();
    if (now < last_check + interval_)
      return last_check + interval_;
    if (std::exchange(turn_follows_, last_check) != last_check)
      turn_ = turns_->take_turn("OCI", now);
    return turn_;
  }

private:
  duration interval_;
  std::shared_ptr<pacer> turns_;
  std::optional<instant> turn_follows_;
  instant turn_;
};

} // namespace troupe
