#pragma once

#include "actors/runtime/controller.hpp"
#include "actors/runtime/registry.hpp"
#include "messages/base/metrics.hpp"

namespace troupe {

struct election_options {
  object_key lease;
  /// Unique to this process.
  std::string identity;
  std::chrono::seconds lease_duration = 15s;
  duration renew_deadline = 10s;
  duration retry_period = 2s;
};

/// Everything that one replica's actors are made from.
struct runtime_options {
  std::shared_ptr<cluster> api;
  /// A second way to the API server, so that renewing the lease never queues behind other calls.
  /// If null, the replica never leads, and its actors must not wait for that.
  std::shared_ptr<cluster> election_api;
  std::shared_ptr<logger> log;
  std::shared_ptr<metrics> meter;
  std::function<wall_time()> wall_clock;
  std::uint64_t seed = 0;

  /// Each of these kinds gets a watcher.
  std::vector<const kind*> watched;
  /// Each of these kinds gets a board.
  std::vector<const kind*> reported;
  std::vector<controller> controllers;

  /// The namespaces to watch; all, if empty.
  std::vector<std::string> namespaces;
  /// A watch lasts between this and twice this. Its end is all that tells a quiet one from a dead
  /// one.
  std::chrono::seconds watch_timeout = 10s;
  election_options election;

  /// Called, on any thread, if an actor that nothing restarts has died. The process should exit.
  std::function<void(const std::string& actor)> on_fatal;
};

} // namespace troupe
