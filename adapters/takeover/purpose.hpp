#pragma once

#include <cstdint>

namespace troupe::takeover {

enum class purpose : std::uint8_t {
  run,
  /// A plan is made beforehand, so it takes the old controller to have stopped.
  plan,
};

} // namespace troupe::takeover
