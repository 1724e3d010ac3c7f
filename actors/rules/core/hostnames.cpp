#include "actors/rules/core/hostnames.hpp"

#include <algorithm>

namespace troupe::rules {

std::string wider(std::string_view hostname) {
  const auto dot = hostname.find('.', is_wildcard(hostname) ? 2 : 0);
  return dot == std::string_view::npos ? "" : std::string{"*"}.append(hostname.substr(dot));
}

std::vector<std::string> widest_first(const std::set<std::string>& hostnames) {
  std::vector<std::string> ordered{hostnames.begin(), hostnames.end()};
  std::ranges::stable_sort(ordered, {}, specificity);
  return ordered;
}

std::vector<std::string> intersect(const std::string& listener_hostname,
                                   const std::vector<std::string>& route_hostnames) {
  if (route_hostnames.empty())
    return {listener_hostname};
  std::set<std::string> shared_hostnames;
  for (const auto& hostname : route_hostnames) {
    if (covers(listener_hostname, hostname))
      shared_hostnames.insert(hostname);
    else if (covers(hostname, listener_hostname))
      shared_hostnames.insert(listener_hostname);
  }
  return {shared_hostnames.begin(), shared_hostnames.end()};
}

} // namespace troupe::rules
