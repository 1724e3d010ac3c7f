#pragma once

#include "adapters/oci/client_options.hpp"
#include "messages/ports/edge.hpp"

namespace troupe::oci {

class session;

/// The `cloud` port, on each of OCI's load balancing services, and the ports of what surrounds
/// them.
struct clouds {
  std::shared_ptr<cloud> load_balancers;
  std::shared_ptr<cloud> network;
  edge_services edge;
  /// For the calls that only a command makes, and no actor.
  std::shared_ptr<session> api;
};

/// The clients share credentials and connections. Stop the loop before destroying them.
clouds make_clients(const http::event_loop& loop, client_options options);

} // namespace troupe::oci
