#pragma once

// Where a rule sends its requests, once its references are followed.

#include "messages/oci/configuration.hpp"

namespace troupe {

struct service_port {
  object_key service;
  int port = 0;
  bool is_udp = false;

  port_key key() const { return {port, is_udp}; }

  auto operator<=>(const service_port&) const = default;
  auto identity() const { return std::tuple{service.identity(), port, is_udp}; }
};

/// What a BackendTLSPolicy asks of OCI.
struct backend_trust {
  /// The authorities to trust, in PEM.
  std::string authorities;
  /// All but the certificate's name.
  oci::tls_settings settings;

  bool operator==(const backend_trust&) const = default;
};

/// What a BackendTLSPolicy asks of the fallback proxy.
struct proxy_trust {
  /// The authorities to trust, in PEM.
  std::string authorities;
  /// To send as SNI, and to expect in the certificate. Empty for neither, as with OCI.
  std::string hostname;
  /// The name of the certificate that the Gateway shows, or empty. No route's report has it.
  std::string client_certificate;

  auto operator<=>(const proxy_trust&) const = default;
};

struct weighted_backend {
  service_port target;
  int weight = 1;
  /// The backend's reference is broken, so its share goes to the others.
  bool is_left_out = false;

  bool operator==(const weighted_backend&) const = default;
};

/// What one backend set is made of.
struct backend_group {
  /// Each member has a weight above 0, and at least one is not left out.
  std::vector<weighted_backend> members;
  /// The TLS to speak to the backends, or null for plaintext.
  shared<backend_trust> tls;
  /// For several members: the route's name, a space, and what tells this rule's set from all
  /// others, whatever the weights.
  std::string identity;
  /// The pods' TCP port that OCI is to check. 0 checks the one that traffic goes to.
  int health_check_port = 0;

  bool operator==(const backend_group&) const = default;
};

/// A Service port, and how the fallback proxy speaks to it.
struct upstream {
  service_port target;
  bool speaks_http2 = false;
  std::optional<proxy_trust> tls;
  /// It gets a client's bytes as they come, and not HTTP requests.
  bool is_stream = false;
  /// The proxy sends a request once, since the rule counts the retries itself.
  bool is_tried_once = false;
  /// The route may use the Service's ExternalName. No other upstream ever gets those addresses.
  bool is_external = false;
  /// The version of the PROXY header that tells a stream's backend of the client, or 0 for none.
  int proxy_protocol = 0;

  auto operator<=>(const upstream&) const = default;
};

} // namespace troupe
