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

std::map<std::string, std::string> intersect(const std::string& listener_hostname,
                                             const std::vector<std::string>& route_hostnames) {
  if (route_hostnames.empty())
    return {{listener_hostname, ""}};
  std::map<std::string, std::string> own_by_shared;
  for (const auto& hostname : route_hostnames) {
    if (!overlap(listener_hostname, hostname))
      continue;
    auto& own = own_by_shared[covers(listener_hostname, hostname) ? hostname : listener_hostname];
    if (specificity(hostname) > specificity(own))
      own = hostname;
  }
  return own_by_shared;
}

} // namespace troupe::rules
