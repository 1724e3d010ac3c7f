#pragma once

#include "messages/base/result.hpp"
#include "messages/base/time.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <set>

namespace troupe {

/// The fence in front of every write. The leader elector moves it, and any thread may check it.
/// It holds a deadline rather than a flag, so that a process that was frozen past its lease finds
/// the fence shut on waking, before the elector has run.
class leadership {
public:
  /// Counts this process's spells as leader. 0 stands for none.
  using term = std::uint64_t;

  explicit leadership(std::function<instant()> clock) : clock_(std::move(clock)) {}

  term current_term() const {
    const std::scoped_lock lock{mutex_};
    return clock_() < deadline_ ? term_ : 0;
  }

  /// After a gap, however short, this starts a new term: someone else may have written meanwhile.
  void lead_until(instant deadline) {
    const std::scoped_lock lock{mutex_};
    if (clock_() >= deadline_)
      ++term_;
    deadline_ = deadline;
  }

  void resign() {
    const std::scoped_lock lock{mutex_};
    deadline_ = instant::min();
  }

  /// Whether any write, or any of one actor's, has yet to be answered.
  bool has_writes_in_flight(const std::string& writer = {}) const {
    const std::scoped_lock lock{mutex_};
    return writer.empty() ? !writers_.empty() : writers_.contains(writer);
  }

private:
  friend class write_permit;

  std::function<instant()> clock_;
  mutable std::mutex mutex_;
  term term_ = 0;
  instant deadline_ = instant::min();
  /// The id of the actor that holds each permit.
  std::multiset<std::string> writers_;
};

/// Leave to make one write, good for the term in which the write was decided. Every port that
/// writes demands one, checks it last thing before sending, and keeps it until the answer is in.
class write_permit {
public:
  write_permit(const std::shared_ptr<leadership>& fence, leadership::term term,
               const std::string& writer = {})
      : term_(term) {
    const std::scoped_lock lock{fence->mutex_};
    fence_ = {fence.get(), [fence, entry = fence->writers_.insert(writer)](leadership*) {
                const std::scoped_lock erasing{fence->mutex_};
                fence->writers_.erase(entry);
              }};
  }

  bool is_valid() const { return term_ != 0 && fence_->current_term() == term_; }

private:
  std::shared_ptr<leadership> fence_;
  leadership::term term_;
};

inline failure not_leader() {
  return {fault::not_leader, "this replica is not the leader"};
}

} // namespace troupe
