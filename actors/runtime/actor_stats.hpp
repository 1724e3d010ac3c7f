#pragma once

#include "actors/runtime/history.hpp"
#include "actors/runtime/selection.hpp"

#include <array>
#include <atomic>

namespace troupe {

enum class actor_state : std::uint8_t {
  starting,
  idle,
  reconciling,
  /// A reconcile, list or watch failed, and a retry is due.
  backing_off,
  /// The actor has something to write, but this replica does not lead.
  held,
  restarting,
  quarantined,
};

inline constexpr std::array actor_state_names{
    "starting", "idle", "reconciling", "backing_off", "held", "restarting", "quarantined"};

inline const char* name_of(actor_state state) {
  return actor_state_names.at(static_cast<std::size_t>(state));
}

/// What an actor says about itself.
struct actor_facts {
  symbol id;
  symbol kind;
  symbol object;
  symbol parent;
  actor_state state = actor_state::starting;
  std::int64_t mailbox = 0;
  std::uint64_t reconciles = 0;
  std::uint64_t errors = 0;
  std::uint64_t restarts = 0;
  /// The crashes that count towards quarantine.
  int recent_crashes = 0;
  symbol last_error;
  std::optional<wall_time> next_retry;

  /// What its last reconcile had to say in place of "done".
  symbol remark;
  /// The remark names something that it is waiting for.
  bool is_waiting = false;
  std::optional<wall_time> reconciling_since;
  duration last_reconcile_took{};
  shared<std::vector<shown_condition>> conditions;
  shared<debug_state> shown;

  /// The newest reconciles, oldest first, and what has asked for the next. These two are left out
  /// when many actors are read at once.
  std::vector<shared<reconcile_record>> timeline;
  std::vector<trigger> queued;

  /// For a watcher or a board: how many objects it holds.
  std::size_t objects = 0;
  /// For a watcher: when the API server last told it anything, and last told it of an object.
  std::optional<wall_time> last_contact;
  std::optional<wall_time> last_event;
  /// For a watcher: since when it may have been missing events, if it may.
  std::optional<instant> blind_since;

  /// The actor's debug state, or null if that is not a `T`.
  template <class T>
  shared<T> showing() const {
    return std::dynamic_pointer_cast<const T>(shown);
  }
};

/// What an actor subscribes to, and what others can subscribe to of its own.
struct wiring {
  shared<std::vector<topic>> reads;
  const kind* subject_type = nullptr;
  shared<object> subject;
  published_reports published;
};

/// One actor's entry in the registry. It outlives the actor's crashes, and can be read while the
/// actor is stuck, because reading it sends no message. Whatever is large is held by pointer, so
/// that a reader holds the lock only for a moment.
class actor_stats {
public:
  actor_stats(actor_facts facts, std::shared_ptr<history> past)
      : facts_(std::move(facts)), past_(std::move(past)) {}
  actor_stats(const actor_stats&) = delete;
  actor_stats& operator=(const actor_stats&) = delete;
  ~actor_stats() { past_->forget(this); }

  template <class Edit>
  void edit(Edit change) {
    const std::scoped_lock lock{mutex_};
    change(facts_);
  }

  void set_state(actor_state state);
  void set_wiring(wiring present);
  void note_error(symbol error);

  void note_trigger(trigger cause);
  /// For the newest queued trigger with that cause, once more is known of it.
  void reword_trigger(std::string_view cause, symbol better);
  void begin_reconcile(wall_time now, significance weight = significance::ordinary);
  void begin_step(reconcile_step step);
  /// The running reconcile has at least this much to tell.
  void raise_significance(significance least);
  /// Does nothing if none is running.
  void end_reconcile(wall_time now, symbol outcome, bool has_failed);

  actor_facts summary() const;
  /// The summary, with the timeline.
  actor_facts read() const;
  wiring read_wiring() const;

  /// Messages received and not yet handled. CAF's own count is unsafe to read from outside.
  std::atomic<std::int64_t> mailbox = 0;

private:
  mutable std::mutex mutex_;
  actor_facts facts_;
  wiring wiring_;
  first_few<trigger> queued_;
  std::unique_ptr<reconcile_record> running_;
  std::shared_ptr<history> past_;
};

} // namespace troupe
