#pragma once

#include "messages/time.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace troupe {

/// Something that queued a reconcile.
struct trigger {
  wall_time at;
  std::string cause;
};

struct reconcile_step {
  wall_time start;
  std::string name;
};

struct reconcile_record {
  wall_time start;
  /// Unset while the reconcile runs.
  std::optional<wall_time> end;
  std::vector<trigger> triggers;
  std::vector<reconcile_step> steps;
  std::string outcome;
};

enum class actor_state : std::uint8_t {
  starting,
  idle,
  reconciling,
  /// A reconcile, list or watch failed, and a retry is due.
  backing_off,
  /// It has something to write, but this replica does not lead.
  held,
  restarting,
  quarantined,
};

inline constexpr std::array actor_state_names{
    "starting", "idle", "reconciling", "backing_off", "held", "restarting", "quarantined"};

/// What an actor says about itself.
struct actor_facts {
  std::string id;
  std::string kind;
  std::string object;
  std::string parent;
  actor_state state = actor_state::starting;
  std::int64_t mailbox = 0;
  std::uint64_t reconciles = 0;
  std::uint64_t errors = 0;
  std::uint64_t restarts = 0;
  std::string last_error;
  std::optional<wall_time> next_retry;
  /// The newest reconciles, oldest first. Left out when many actors are read at once.
  std::vector<reconcile_record> timeline;

  /// For a watcher or a board: how many objects it holds.
  std::size_t objects = 0;
  /// For a watcher: when the API server last told it anything.
  std::optional<wall_time> last_contact;
};

/// One actor's page in the registry. It outlives the actor's crashes, and can be read while the
/// actor is stuck, because reading it sends no message.
class actor_page {
public:
  static constexpr std::size_t reconciles_kept = 8;
  static constexpr std::size_t details_kept = 24;

  explicit actor_page(actor_facts facts) : facts_(std::move(facts)) {}

  template <class Edit>
  void edit(Edit change) {
    const std::scoped_lock lock{mutex_};
    change(facts_);
  }

  void set_state(actor_state state);
  void begin_reconcile(wall_time now, std::vector<trigger> triggers);
  void begin_step(wall_time now, std::string name);
  void end_reconcile(wall_time now, std::string outcome);
  void note_error(std::string error);

  actor_facts summary() const;
  /// With the timeline.
  actor_facts read() const;

  /// Messages received and not yet handled. CAF's own count is unsafe to read from outside.
  std::atomic<std::int64_t> mailbox = 0;

private:
  mutable std::mutex mutex_;
  actor_facts facts_;
  std::vector<reconcile_record> timeline_;
};

/// Every live actor's page. Any thread may use it.
class registry {
public:
  /// The id is `kind/object`, or just `kind` if there is no object.
  std::shared_ptr<actor_page> add(const std::string& kind, const std::string& object,
                                  const std::string& parent);
  void remove(const std::string& id);

  std::optional<actor_facts> find(const std::string& id) const;
  std::vector<actor_facts> of_kind(const std::string& kind) const;
  std::vector<actor_facts> all() const;

private:
  std::vector<actor_facts> with_id_prefix(const std::string& prefix) const;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<actor_page>> pages_;
};

inline std::string actor_id(const std::string& kind, const std::string& object) {
  return object.empty() ? kind : kind + "/" + object;
}

} // namespace troupe
