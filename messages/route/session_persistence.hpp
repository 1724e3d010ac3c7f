#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace troupe {

/// A rule's `sessionPersistence`.
struct session_persistence {
  /// A header carries the session, and not a cookie.
  bool uses_header = false;
  /// The header's or the cookie's. It is empty until resolved, if the rule names no cookie.
  std::string name;
  std::string cookie_path = "/";
  std::optional<std::int64_t> absolute_timeout_ms;
  /// The cookie has the timeout as its Max-Age, and so outlives the browser.
  bool is_permanent = false;

  bool operator==(const session_persistence&) const = default;
};

} // namespace troupe
