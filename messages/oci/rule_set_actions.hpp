#pragma once

// What an OCI rule set can do to a request.

#include <cstdint>
#include <optional>
#include <string>

namespace troupe {

struct header_edit {
  enum class side : std::uint8_t { request, response };

  side where = side::request;
  std::string name;
  /// Replaces every value that the header has. If unset, the header is removed.
  std::optional<std::string> value;

  auto operator<=>(const header_edit&) const = default;
};

/// A part that is empty, or 0, is not given. The query is always kept.
struct redirect {
  std::string scheme;
  std::string hostname;
  int port = 0;
  std::string path;
  int status = 302;

  auto operator<=>(const redirect&) const = default;
};

} // namespace troupe
