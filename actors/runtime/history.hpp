#pragma once

#include "actors/runtime/debug_state.hpp"
#include "messages/base/time.hpp"

#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace troupe {

/// Something that queued a reconcile.
struct trigger {
  wall_time at;
  symbol cause;
};

/// A step lasts until the next begins, or the reconcile ends.
struct reconcile_step {
  wall_time start;
  symbol name;
  step_kind kind = step_kind::kubernetes;
};

/// The first few of something, and how many more there were.
template <class T>
struct first_few {
  static constexpr std::size_t most = 24;

  void add(T item) {
    if (items.size() < most)
      items.push_back(std::move(item));
    else
      ++left_out;
  }

  std::vector<T> items;
  std::size_t left_out = 0;
};

/// How much a reconcile has to tell, which decides how long the history keeps it.
enum class significance : std::uint8_t {
  /// Only a timer asked for it, and it changed nothing.
  idle,
  ordinary,
  /// It wrote to the cluster or the cloud, or it failed.
  notable,
};

struct reconcile_record {
  wall_time start;
  /// When the reconcile ended. It is unset while it runs.
  std::optional<wall_time> end;
  first_few<trigger> triggers;
  first_few<reconcile_step> steps;
  symbol outcome;
  bool has_failed = false;
  significance weight = significance::ordinary;
  /// How many reconciles the history has dropped between the one before it and this one.
  std::size_t left_out_before = 0;
};

/// The finished reconciles of all actors. When it is full, the oldest goes, whoever's it is. Within
/// one actor's share, notable reconciles outlast the others. Any thread may use it.
class history {
public:
  static constexpr std::size_t reconciles_per_actor = 32;
  static constexpr std::size_t idle_reconciles_in_a_row = 2;
  static constexpr std::size_t default_limit = std::size_t{4} << 20U;

  using owner = const void*;

  explicit history(std::size_t limit_bytes = default_limit) : limit_bytes_(limit_bytes) {}

  void add(owner actor, reconcile_record finished);
  void forget(owner actor);

  /// Oldest first.
  std::vector<shared<reconcile_record>> of(owner actor) const;
  std::size_t bytes() const;
  std::size_t limit_bytes() const { return limit_bytes_; }

private:
  struct entry {
    owner actor;
    shared<reconcile_record> record;
    std::size_t bytes;
    std::size_t left_out_before = 0;
  };
  using entries = std::vector<std::list<entry>::iterator>;

  static std::optional<std::size_t> surplus_in(const entries& own);
  void drop(owner actor, std::size_t index);

  std::size_t limit_bytes_;
  mutable std::mutex mutex_;
  std::list<entry> by_age_;
  std::unordered_map<owner, entries> by_actor_;
  std::size_t bytes_ = 0;
};

} // namespace troupe
