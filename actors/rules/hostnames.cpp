#include "actors/rules/hostnames.hpp"

#include <set>

namespace troupe::rules {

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
