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
};

/// The `cloud` port, on OCI's Load Balancer API. Stop the loop before destroying it.
std::shared_ptr<cloud> make_client(const http::event_loop& loop, client_options options);

/// What an error response says, classed by whether and when it is worth trying again.
failure failure_from(const http::response& answer);

} // namespace troupe::oci
