#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace troupe::test {

struct run {
  /// Empty if all held.
  std::string message;
  std::vector<std::string> log;
};

/// Calls `live` on a new scenario, which throws if something does not hold.
template <class Scenario>
run live_through(std::uint64_t seed) {
  Scenario on{seed};
  try {
    on.live();
    return {{}, on.log};
  } catch (const std::runtime_error& broken) {
    return {broken.what(), on.log};
  }
}

/// Runs `simulation` for SEEDS seeds, or else `default_count`, from FIRST_SEED on, and returns how
/// many of them failed. It prints each failure, and with SEEDS=1 the replicas' log.
int count_failing_seeds(const std::function<run(std::uint64_t)>& simulation,
                        std::uint64_t default_count);

} // namespace troupe::test
