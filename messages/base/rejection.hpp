#pragma once

#include <string>

namespace troupe {

/// A user's mistake, or a thing not yet done, bound for status.
struct rejection {
  std::string reason;
  std::string message;

  bool operator==(const rejection&) const = default;
};

} // namespace troupe
