#pragma once

#include "messages/base/copy_on_write.hpp"
#include "messages/oci/check_results.hpp"
#include "messages/route/backends.hpp"

namespace troupe {

/// What the proxy has loaded: generations by a route's UID, by the index key of a Gateway or a
/// ListenerSet, or by a mark's digest.
using generations = std::map<symbol, std::int64_t, by_identity>;

using checks_by_port = std::map<service_port, check_results, by_identity>;

/// What one pod of the proxy has of one load balancer's table.
struct proxy_state {
  copy_on_write<generations> loaded;
  copy_on_write<checks_by_port> checks;
  /// The listeners' ports from which some load balancer has lately sent it a request with no mark.
  std::set<int> unmarked_ports;
  /// Why HAProxy does not serve a route as it is written, by the route's UID.
  string_map refusals;
};

} // namespace troupe
