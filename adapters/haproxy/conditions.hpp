#pragma once

// A route's match, as HAProxy's anonymous ACLs.

#include "messages/route/match.hpp"

#include <optional>

namespace troupe::haproxy {

/// All must hold. Each has at most `words_per_condition`.
using conditions = std::vector<std::string>;

inline constexpr std::size_t words_per_condition = 7;

/// The match in HAProxy's terms, or nothing if no request can meet it. `path` fetches the path.
std::optional<conditions> conditions_of(const route_match& match, const std::string& path = "path");

std::string path_condition(const route_match& match, const std::string& fetch);

/// Holds if some value that `fetch` yields is matched by `text`. A `prefix` is any start here.
std::string comparison(const std::string& fetch, match_type type, const std::string& text);

std::string without_trailing_slashes(std::string path);

} // namespace troupe::haproxy
