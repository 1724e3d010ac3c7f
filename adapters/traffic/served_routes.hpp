#pragma once

#include "messages/ports/proxy_engine.hpp"
#include "messages/proxy/route_traffic.hpp"

namespace troupe::traffic {

using table_map = decltype(proxy_plan::tables);

/// The entries of routes that one plan's tables have and another's lack. They point into those.
struct entry_changes {
  std::vector<const proxy_entry*> added;
  std::vector<const proxy_entry*> removed;
};

/// An entry whose rule has kept its address has not changed.
entry_changes changes_between(const table_map& before, const table_map& after);

/// The routes in a plan, and the Service ports that they send to.
struct served_routes {
  struct uses {
    /// How often its entries name it, and each of its Service ports.
    int count = 0;
    std::map<service_port, int> targets;
  };

  /// Those that may have come or gone.
  struct changed_keys {
    std::vector<route_name> routes;
    std::vector<service_port> ports;
  };

  std::map<route_name, uses> routes;
  /// Each port's only target is that port, so that both kinds of series are made alike.
  std::map<service_port, uses> ports;

  changed_keys follow(const entry_changes& changes);
};

} // namespace troupe::traffic
