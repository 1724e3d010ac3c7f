#pragma once

#include "adapters/oci/client_options.hpp"
#include "messages/ports/cloud.hpp"

namespace troupe::oci {

/// The `cloud` port, on each of OCI's load balancing services.
struct clouds {
  std::shared_ptr<cloud> load_balancers;
  std::shared_ptr<cloud> network;
};

/// The two clients share credentials and connections. Stop the loop before destroying them.
clouds make_clients(const http::event_loop& loop, client_options options);

} // namespace troupe::oci
