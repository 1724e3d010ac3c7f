#include "adapters/system/timed_progress.hpp"

#include "messages/base/time.hpp"

#include <fmt/core.h>

namespace troupe {

void timed_progress::show(std::string step) {
  const std::scoped_lock lock{mutex_};
  step_ = std::move(step);
  draw();
}

void timed_progress::draw() {
  const auto seconds = (std::chrono::steady_clock::now() - start_) / 1s;
  if (step_.empty())
    line_.erase();
  else
    line_.show(seconds == 0 ? step_ : fmt::format("{} ({} s)", step_, seconds));
}

void timed_progress::tick(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  std::unique_lock lock{mutex_};
  while (!stopped.wait_for(lock, stop, 1s, [&] { return stop.stop_requested(); }))
    draw();
}

} // namespace troupe
