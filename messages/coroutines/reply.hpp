#pragma once

#include "messages/base/result.hpp"
#include "messages/coroutines/task.hpp"

#include <mutex>

namespace troupe {

template <class T>
class promise;

/// The answer to a call that is under way. Awaiting it holds no thread: the coroutine resumes on
/// its own executor, whichever thread answers.
template <class T>
class [[nodiscard]] reply {
  struct slot {
    std::mutex mutex;
    std::optional<result<T>> answer;
    std::function<void()> wake;
  };

public:
  /// A reply that is there already.
  reply(result<T> answer) { slot_->answer.emplace(std::move(answer)); }

  /// The same reply, whose value will pass through `edit` when it is awaited.
  reply edited(std::function<void(T&)> edit) && {
    edit_ = std::move(edit);
    return std::move(*this);
  }

  struct awaiter {
    std::shared_ptr<slot> awaited;
    std::function<void(T&)> edit;
    /// Dies with the coroutine, so that an answer never resumes a cancelled one.
    std::shared_ptr<std::coroutine_handle<>> waiter;

    bool await_ready() const noexcept { return false; }

    template <class Promise>
    bool await_suspend(std::coroutine_handle<Promise> caller) {
      const std::scoped_lock lock{awaited->mutex};
      if (awaited->answer)
        return false;
      waiter = std::make_shared<std::coroutine_handle<>>(caller);
      awaited->wake = [home = caller.promise().home, alive = std::weak_ptr{waiter}] {
        home->post([alive] {
          if (auto suspended = alive.lock())
            suspended->resume();
        });
      };
      return true;
    }

    result<T> await_resume() const {
      auto answer = std::move(*awaited->answer);
      if (edit && answer)
        edit(*answer);
      return answer;
    }
  };

  awaiter operator co_await() { return {slot_, edit_, nullptr}; }

private:
  friend class promise<T>;
  reply() = default;

  std::shared_ptr<slot> slot_ = std::make_shared<slot>();
  std::function<void(T&)> edit_;
};

/// The answering side of a `reply`. Copies share one answer, and the first answer wins, so that a
/// call can race its deadline. If all are dropped unanswered, the reply fails instead of hanging.
template <class T>
class promise {
public:
  reply<T> get_reply() const { return state_->pending; }
  void answer(result<T> value) const { state_->answer(std::move(value)); }

private:
  struct state {
    reply<T> pending;

    ~state() { answer(failure{fault::unavailable, "the call was abandoned"}); }

    void answer(result<T> value) {
      auto& slot = *pending.slot_;
      std::unique_lock lock{slot.mutex};
      if (slot.answer)
        return;
      slot.answer.emplace(std::move(value));
      auto wake = std::exchange(slot.wake, nullptr);
      lock.unlock();
      if (wake)
        wake();
    }
  };

  std::shared_ptr<state> state_ = std::make_shared<state>();
};

inline reply<done> sleep_on(executor& home, duration delay) {
  const promise<done> alarm;
  home.post_after(delay, [alarm] { alarm.answer(done{}); });
  return alarm.get_reply();
}

/// Runs `work` to its end on `home`, whether or not anyone waits. An exception becomes a failure.
template <class T>
reply<T> run_on(const std::shared_ptr<executor>& home, task<result<T>> work) {
  const promise<T> finished;
  auto running = std::make_shared<task<result<T>>>(std::move(work));
  home->post([home, running, finished] {
    running->start(home, [running, finished] {
      try {
        finished.answer(running->take());
      } catch (const std::exception& thrown) {
        finished.answer(failure{fault::unavailable, thrown.what()});
      }
    });
  });
  return finished.get_reply();
}

} // namespace troupe
