#pragma once

#include "adapters/oci/credentials.hpp"
#include "messages/base/metrics.hpp"

namespace troupe::oci {

enum class api_name : std::uint8_t {
  load_balancer,
  network_load_balancer,
  core,
  identity,
  limits,
  waf,
  logging,
  certificates,
};

struct client_options {
  /// Without the API's version.
  http::url endpoint;
  shared<http::tls_context> tls;
  http::proxy_rules proxies;
  key_source keys;
  std::string user_agent = "troupe";
  /// Where to record metrics, or null.
  std::shared_ptr<metrics> meter;
  /// The Network Load Balancer API's, if it is another.
  std::optional<http::url> network_endpoint;
  /// For all calls together. 0 sets no limit.
  int requests_per_second = 0;
  /// The Certificates Management API's, if it is another.
  std::optional<http::url> certificates_endpoint;
  /// The same for the WAF, Logging Management, Identity and Limits APIs.
  std::optional<http::url> waf_endpoint;
  std::optional<http::url> logging_endpoint;
  std::optional<http::url> identity_endpoint;
  std::optional<http::url> limits_endpoint;
  /// For each request.
  duration timeout = 30s;

  /// The endpoint of that API, with its version.
  http::url url_of(api_name service) const;
};

} // namespace troupe::oci
