#pragma once

#include "messages/coroutines/reply.hpp"

#include <vector>

namespace troupe::http {

/// Credentials that go out of date. However many requests need new ones, they are fetched once.
/// Use it only on one event loop.
template <class T>
class renewing {
public:
  struct issue {
    T value;
    /// When to fetch again. If that fails, this one is used for as long as it is `valid_for`.
    duration renew_after;
    duration valid_for = duration::max();
  };

  using fetch_function = std::function<task<result<issue>>()>;

  renewing(std::shared_ptr<executor> home, fetch_function fetch)
      : home_(std::move(home)), fetch_(std::move(fetch)) {}

  task<result<T>> get() {
    if (current_ && age() < current_->renew_after)
      co_return current_->value;
    auto renewed = waiting_.emplace_back().get_reply();
    if (waiting_.size() == 1)
      std::ignore = run_on(home_, renew());
    co_return co_await renewed;
  }

  /// The server has refused them.
  void expire() {
    if (current_)
      current_->renew_after = 0s;
  }

private:
  static constexpr duration pause_after_failure = 5s;

  task<result<done>> renew() {
    auto fetched = co_await run_on(home_, fetch_());
    if (fetched) {
      current_ = std::move(*fetched);
      fetched_at_ = std::chrono::steady_clock::now();
    } else if (current_ && age() < current_->valid_for) {
      current_->renew_after = std::min(age() + pause_after_failure, current_->valid_for);
    } else {
      current_.reset();
    }
    for (const auto& waiter : std::exchange(waiting_, {}))
      waiter.answer(current_ ? result<T>{current_->value} : fetched.error());
    co_return done{};
  }

  duration age() const { return std::chrono::steady_clock::now() - fetched_at_; }

  std::shared_ptr<executor> home_;
  fetch_function fetch_;
  std::optional<issue> current_;
  instant fetched_at_;
  std::vector<promise<T>> waiting_;
};

} // namespace troupe::http
