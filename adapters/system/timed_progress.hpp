#pragma once

#include "adapters/system/progress.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace troupe {

/// A progress line for steps that cannot say how far they are. It counts the seconds, so that a
/// long step does not look like a hang.
class timed_progress {
public:
  /// An empty step takes the line away.
  void show(std::string step);

private:
  void draw();
  void tick(const std::stop_token& stop);

  progress_line line_;
  std::string step_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  /// The last member, so that it stops before the line is erased.
  std::jthread ticker_{[this](const std::stop_token& stop) { tick(stop); }};
};

} // namespace troupe
