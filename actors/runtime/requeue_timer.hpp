#pragma once

#include "messages/coroutines/task.hpp"

namespace troupe {

/// An actor's one timer. CAF's cannot be cancelled, and each pins its actor's memory until it is
/// due, so one that rings early enough is reused.
class requeue_timer {
public:
  requeue_timer(executor& home, std::function<instant()> clock, std::function<void()> on_due)
      : home_(home), clock_(std::move(clock)), on_due_(std::move(on_due)) {}

  void set(duration delay) {
    due_at_ = clock_() + delay;
    arm();
  }

  void cancel() { due_at_.reset(); }

private:
  void arm() {
    if (rings_at_ && *rings_at_ <= *due_at_)
      return;
    rings_at_ = due_at_;
    home_.post_after(*due_at_ - clock_(), [this, set_for = *due_at_] { ring(set_for); });
  }

  void ring(instant set_for) {
    if (rings_at_ != set_for)
      return;
    rings_at_.reset();
    if (due_at_ && *due_at_ > clock_())
      arm();
    else if (due_at_)
      on_due_();
  }

  executor& home_;
  std::function<instant()> clock_;
  std::function<void()> on_due_;
  std::optional<instant> due_at_;
  std::optional<instant> rings_at_;
};

} // namespace troupe
