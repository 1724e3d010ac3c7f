#pragma once

#include "messages/base/object.hpp"
#include "messages/base/result.hpp"

namespace troupe::http {

struct tls_options {
  /// PEM. If empty, the system's are trusted.
  std::string trusted_certificates;
  std::string client_certificate;
  std::string client_key;
  /// The name to expect of the server, if not the URL's host.
  std::string server_name;
  bool skips_verification = false;
  /// The protocol to offer by ALPN, such as `h2`, or empty to offer none.
  std::string application_protocol;
};

struct tls_context;

/// TLS 1.2 or later. Fails if a certificate or the key cannot be used.
result<shared<tls_context>> make_tls_context(const tls_options& options);

} // namespace troupe::http
