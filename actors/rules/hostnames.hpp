#pragma once

// A hostname here is exact (`a.example.com`), a wildcard (`*.example.com`), or empty for any host.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace troupe::rules {

inline bool is_wildcard(std::string_view hostname) {
  return hostname.starts_with("*.");
}

/// Whether every host that `narrow` matches is matched by `wide` too.
inline bool covers(std::string_view wide, std::string_view narrow) {
  return wide.empty() || wide == narrow || (is_wildcard(wide) && narrow.ends_with(wide.substr(1)));
}

/// The greater wins: exact before wildcard, and then the longer.
inline std::pair<bool, std::size_t> specificity(std::string_view hostname) {
  return {!hostname.empty() && !is_wildcard(hostname), hostname.size()};
}

/// The hostnames on which a route is served through a listener. None means that they do not meet.
std::vector<std::string> intersect(const std::string& listener_hostname,
                                   const std::vector<std::string>& route_hostnames);

} // namespace troupe::rules
