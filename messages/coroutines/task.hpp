#pragma once

#include "messages/base/time.hpp"

#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace troupe {

/// Where a coroutine runs: an actor's mailbox, or an I/O thread. Any thread may post to it, and
/// the work runs one piece at a time.
class executor {
public:
  virtual ~executor() = default;
  virtual void post(std::function<void()> work) = 0;
  virtual void post_after(duration delay, std::function<void()> work) = 0;
};

/// A lazy coroutine that always resumes on the executor where it was started. Destroying the task
/// cancels it.
template <class T>
class [[nodiscard]] task {
public:
  struct promise_type;
  using handle = std::coroutine_handle<promise_type>;

  struct hand_back {
    bool await_ready() const noexcept { return false; }
    std::coroutine_handle<> await_suspend(handle finished) const noexcept {
      auto& state = finished.promise();
      // `on_finish` may own this task, and an executor that has stopped drops it at once.
      const auto waiter = state.waiter;
      if (const auto home = state.home; state.on_finish)
        home->post(std::exchange(state.on_finish, nullptr));
      return waiter;
    }
    void await_resume() const noexcept {}
  };

  struct promise_type {
    std::shared_ptr<executor> home;
    std::coroutine_handle<> waiter = std::noop_coroutine();
    std::function<void()> on_finish;
    std::optional<T> value;
    std::exception_ptr exception;

    // Without a constructor, the compiler would fill the members from the coroutine's arguments.
    promise_type() = default;
    task get_return_object() { return task{handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() const noexcept { return {}; }
    hand_back final_suspend() const noexcept { return {}; }
    void return_value(T returned) { value.emplace(std::move(returned)); }
    void unhandled_exception() { exception = std::current_exception(); }
  };

  struct awaiter {
    task* awaited;

    bool await_ready() const noexcept { return false; }
    template <class Promise>
    handle await_suspend(std::coroutine_handle<Promise> caller) const noexcept {
      awaited->frame_.promise().home = caller.promise().home;
      awaited->frame_.promise().waiter = caller;
      return awaited->frame_;
    }
    T await_resume() const { return awaited->take(); }
  };

  task(task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  task& operator=(task&& other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~task() {
    if (frame_)
      frame_.destroy();
  }

  awaiter operator co_await() { return {this}; }

  /// Runs a task that no other task awaits. Call it on `home`, where `on_finish` will run too.
  void start(std::shared_ptr<executor> home, std::function<void()> on_finish) {
    frame_.promise().home = std::move(home);
    frame_.promise().on_finish = std::move(on_finish);
    frame_.resume();
  }

  /// Returns a finished task's value, or throws what it threw.
  T take() {
    if (frame_.promise().exception)
      std::rethrow_exception(frame_.promise().exception);
    return std::move(*frame_.promise().value);
  }

private:
  explicit task(handle frame) : frame_(frame) {}

  handle frame_;
};

} // namespace troupe
