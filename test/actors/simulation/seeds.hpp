#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace troupe::test {

struct run {
  /// Empty if all held.
  std::string message;
  std::vector<std::string> log;
};

/// Runs `simulation` for SEEDS seeds, or else `default_count`, from FIRST_SEED on, and returns how
/// many of them failed. It prints each failure, and with SEEDS=1 the replicas' log.
int count_failing_seeds(const std::function<run(std::uint64_t)>& simulation,
                        std::uint64_t default_count);

} // namespace troupe::test
