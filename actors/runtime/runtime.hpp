#pragma once

#include "actors/runtime/options.hpp"

namespace caf {
class actor_system;
} // namespace caf

namespace troupe {

/// An actor system with `workers` threads, tuned for many actors that are mostly idle.
std::shared_ptr<caf::actor_system> make_actor_system(std::size_t workers);

/// The Lease's passing from one holder to another, as this replica saw it.
struct failover {
  enum class cause : std::uint8_t { unknown, released, expired };

  wall_time at;
  std::string from;
  std::string to;
  cause why = cause::unknown;
};

/// What the leader elector shows.
struct lease_debug_state : debug_state {
  /// The Lease as last read, or null if there is none.
  shared<lease> seen;
  /// When its holder stops writing, unless it renews. This is by the replica's own clock.
  wall_time leads_until;
  /// The last holder that was seen, though the Lease may be free by now.
  std::string last_holder;
  std::optional<failover> last_failover;
};

/// One replica's tree of actors. It runs from construction, and destroying it stops them all at
/// once, as a crash of the process would.
class runtime {
public:
  runtime(caf::actor_system& system, runtime_options options);
  runtime(const runtime&) = delete;
  runtime& operator=(const runtime&) = delete;
  ~runtime();

  /// Stops writing, waits for the writes in hand, and releases the lease. Then it calls `on_done`,
  /// on any thread.
  void step_down(std::function<void()> on_done);

  /// These two do nothing to an actor that has no supervisor. One that waits for a restart, or sits
  /// in quarantine, is started at once.
  void reconcile_now(const actor_facts& actor) const;
  void restart(const actor_facts& actor) const;

  const registry& actors() const;
  bool is_leader() const;

  /// Why the caches cannot be trusted now, if they cannot: one line for each cause.
  std::vector<std::string> problems() const;

private:
  struct tree;
  std::unique_ptr<tree> tree_;
};

} // namespace troupe
