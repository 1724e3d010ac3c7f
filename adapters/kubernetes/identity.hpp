#pragma once

#include "adapters/http/renewing.hpp"
#include "adapters/kubernetes/access.hpp"

namespace troupe::kubernetes {

/// What a request presents to the API server.
struct identity {
  std::string token;
  shared<http::tls_context> tls;
};

/// Fails at once if a certificate or key cannot be used.
result<http::renewing<identity>::fetch_function> identity_source(const access& how);

} // namespace troupe::kubernetes
