#include "messages/base/time.hpp"

#include <fmt/chrono.h>

namespace troupe {
namespace {

std::tm in_utc(wall_time when) {
  return fmt::gmtime(std::chrono::system_clock::to_time_t(when));
}

} // namespace

std::string to_timestamp(wall_time when) {
  return fmt::format("{:%FT%T}Z", in_utc(when));
}

std::string to_micro_timestamp(wall_time when) {
  return fmt::format("{:%FT%T}.{:06}Z", in_utc(when), when.time_since_epoch() % 1s / 1us);
}

} // namespace troupe
