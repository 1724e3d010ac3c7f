#pragma once

// A hostname here is exact (`a.example.com`), a wildcard (`*.example.com`), or empty for any host.

#include "messages/kinds/listener.hpp"

#include <set>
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

/// Whether some host matches both.
inline bool overlap(std::string_view one, std::string_view other) {
  return covers(one, other) || covers(other, one);
}

/// The greater wins: exact before wildcard, and then the longer.
inline std::pair<bool, std::size_t> specificity(std::string_view hostname) {
  return {!hostname.empty() && !is_wildcard(hostname), hostname.size()};
}

/// The narrowest hostname that covers this one and more: `*.com` for `*.example.com`.
std::string wider(std::string_view hostname);

/// Each comes after all that cover it.
std::vector<std::string> widest_first(const std::set<std::string>& hostnames);

/// The entry for the port whose hostname is the most specific to cover the point's. Null if none.
template <class T>
const T* most_specific(const std::map<listen_point, T>& entries, listen_point point) {
  for (;; point.hostname = wider(point.hostname)) {
    if (const auto found = entries.find(point); found != entries.end())
      return &found->second;
    if (point.hostname.empty())
      return nullptr;
  }
}

/// The hostnames on which a route is served through a listener, each with the most specific of the
/// route's own that gives it. None means that they do not meet.
std::map<std::string, std::string> intersect(const std::string& listener_hostname,
                                             const std::vector<std::string>& route_hostnames);

} // namespace troupe::rules
