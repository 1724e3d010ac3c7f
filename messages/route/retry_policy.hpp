#pragma once

#include <cstdint>
#include <set>

namespace troupe {

/// A rule's `retry`.
struct retry_policy {
  /// HAProxy's own count of retries is fixed, and must not run out first.
  static constexpr int most_attempts = 100;

  /// How many may follow the first. With 0, not even a failure to connect is retried.
  int attempts = 1;
  std::set<int> codes;
  /// The pause before the first retry. It doubles for each further one.
  std::int64_t backoff_ms = 25;
  /// The rule's `backendRequest`, or 0 if it sets none.
  std::int64_t attempt_timeout_ms = 0;

  std::int64_t longest_backoff_ms() const { return 10 * backoff_ms; }

  bool operator==(const retry_policy&) const = default;
};

} // namespace troupe
