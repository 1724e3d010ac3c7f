#pragma once

#include "adapters/haproxy/leased_map.hpp"
#include "messages/route/backends.hpp"

namespace troupe::haproxy {

/// What HAProxy is to hold for a plan's tables.
struct route_data {
  /// These four are for the maps of the same names.
  leased_map<std::string> index;
  leased_map<std::string> records;
  leased_map<std::string> shortcuts;
  leased_map<std::string> shortcut_prefixes;
  /// Those that the records name, by their ids.
  leased_map<upstream> upstreams;
  /// The ids of those to whose servers a rule pins its sessions.
  leased_map<bool> pinned;
  /// The ids of the authorisers that speak HTTP/1.1 in the clear.
  leased_map<bool> plain_authorisers;
};

/// The keys of a `route_data` that have come, gone or changed.
struct route_changes {
  std::set<std::string> index;
  std::set<std::string> records;
  std::set<std::string> shortcuts;
  std::set<std::string> shortcut_prefixes;
  std::set<std::string> upstreams;
};

} // namespace troupe::haproxy
