#pragma once

#include "messages/base/time.hpp"

#include <algorithm>
#include <cstdint>
#include <random>

namespace troupe {

/// Eight bytes of state, because every actor has one. Seeded, so that a simulation can replay.
using random_engine =
    std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0>;

/// Somewhere between `span` and twice that, so that those who failed together do not retry
/// together.
inline duration jittered(duration span, random_engine& random) {
  return span + duration{std::uniform_int_distribution<duration::rep>{0, span.count()}(random)};
}

/// Delays that double from `first` up to `cap`, each with up to as much again of jitter.
class backoff {
public:
  backoff(duration first, duration cap) : first_(first), cap_(cap), next_(first) {}

  duration next(random_engine& random) {
    const auto delay = jittered(next_, random);
    next_ = std::min(next_ * 2, cap_);
    return delay;
  }

  void reset() { next_ = first_; }

private:
  duration first_;
  duration cap_;
  duration next_;
};

} // namespace troupe
