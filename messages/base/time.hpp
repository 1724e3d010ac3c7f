#pragma once

#include <chrono>
#include <string>

namespace troupe {

using namespace std::chrono_literals;

using duration = std::chrono::nanoseconds;

/// A moment on the monotonic clock, which is the only clock that decisions use.
using instant = std::chrono::steady_clock::time_point;

/// A moment on the wall clock, for people to read.
using wall_time = std::chrono::system_clock::time_point;

/// RFC 3339 in UTC with whole seconds, as Kubernetes writes times. These sort as text.
std::string to_timestamp(wall_time when);

/// A timestamp with six decimals.
std::string to_micro_timestamp(wall_time when);

inline double to_seconds(duration span) {
  return std::chrono::duration<double>(span).count();
}

} // namespace troupe
