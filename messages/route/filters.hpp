#pragma once

// What a route's filters ask for: first what an OCI rule set can do, and then all of it.

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

/// Removed first, then set, then added.
struct header_changes {
  using pairs = std::vector<std::pair<std::string, std::string>>;

  std::vector<std::string> removed;
  pairs set;
  /// Each goes after the values that the header has.
  pairs added;

  std::size_t added_bytes() const;
  bool operator==(const header_changes&) const = default;
};

struct header_modifiers {
  header_changes request;
  header_changes response;

  bool operator==(const header_modifiers&) const = default;
};

struct path_change {
  std::string text;
  /// It stands for the segments that the rule's prefix matched, and not for the whole path.
  bool replaces_prefix = false;

  bool operator==(const path_change&) const = default;
};

/// Any list may hold `*`, and an origin's host may start with `*.`.
struct cors_policy {
  std::vector<std::string> origins;
  std::vector<std::string> methods;
  std::vector<std::string> headers;
  std::vector<std::string> exposed_headers;
  bool allows_credentials = false;
  int max_age_seconds = 5;

  /// What its lists add to a response.
  std::size_t added_bytes() const;
  bool operator==(const cors_policy&) const = default;
};

/// All that a rule asks of the fallback proxy, but for its backends.
struct rule_filters {
  header_modifiers headers;
  /// Its `path` is not used.
  std::optional<redirect> redirection;
  /// For the redirect, if there is one, and otherwise for the backend.
  std::optional<path_change> path;
  /// For the backend. Empty keeps the client's.
  std::string host;
  std::optional<cors_policy> cors;
  /// The lesser of the rule's two timeouts. 0 sets none.
  std::int64_t timeout_ms = 0;

  bool operator==(const rule_filters&) const = default;
};

} // namespace troupe
