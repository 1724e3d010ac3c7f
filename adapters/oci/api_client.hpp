#pragma once

#include "adapters/oci/credentials.hpp"
#include "messages/cloud.hpp"
#include "messages/metrics.hpp"

namespace troupe::oci {

struct client_options {
  /// Without the API's version.
  http::url endpoint;
  shared<http::tls_context> tls;
  http::proxy_rules proxies;
  key_source keys;
  std::string user_agent = "troupe";
  /// May be null.
  std::shared_ptr<metrics> meter;
  /// The Network Load Balancer API's, if it is another.
  std::optional<http::url> network_endpoint;
  /// For all calls together. 0 sets no limit.
  int requests_per_second = 0;
};

/// The `cloud` port, on each of OCI's load balancing services.
struct clouds {
  std::shared_ptr<cloud> load_balancers;
  std::shared_ptr<cloud> network;
};

/// They share credentials and connections. Stop the loop before destroying them.
clouds make_clients(const http::event_loop& loop, client_options options);

/// What an error response says, classed by whether and when it is worth trying again.
failure failure_from(const http::response& answer);

} // namespace troupe::oci
