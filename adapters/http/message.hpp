#pragma once

#include "adapters/http/tls.hpp"
#include "adapters/http/url.hpp"
#include "messages/base/leadership.hpp"

#include <optional>

namespace troupe::http {

struct request {
  std::string method = "GET";
  url address;
  /// Names are in lower case. Host and Content-Length are added.
  string_map headers;
  std::string body;
  /// Required for https.
  shared<tls_context> tls;
  /// For all of it: waiting for a connection, connecting, sending, and the answer.
  duration timeout = 30s;
  /// If set, it is checked last thing before the request is sent.
  std::optional<write_permit> permit;

  bool has_body() const { return method == "POST" || method == "PUT" || method == "PATCH"; }
};

struct response {
  int status = 0;
  /// Names are in lower case.
  string_map headers;
  std::string body;

  bool is_success() const { return status / 100 == 2; }

  /// The header's value, or empty if there is none.
  std::string header(const std::string& name) const { return find_or_empty(headers, name); }
};

/// What an error status usually means.
inline fault fault_of(int status) {
  switch (status) {
  case 401:
  case 403:
    return fault::denied;
  case 404:
    return fault::not_found;
  case 409:
  case 412:
    return fault::conflict;
  case 410:
    return fault::expired;
  case 429:
    return fault::throttled;
  default:
    return status >= 500 && status != 501 ? fault::unavailable : fault::rejected;
  }
}

} // namespace troupe::http
