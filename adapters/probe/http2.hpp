#pragma once

// Enough of HTTP/2 (RFC 9113) for one request with no body. The echo server's answer says all that
// the probe asks, so the response's headers are never decoded.

#include "messages/base/object.hpp"

namespace troupe::probe {

/// All that a client sends for one request. `headers` include the pseudo-headers.
std::string encode_http2_request(const string_map& headers);

struct http2_response {
  std::string body;
  bool is_complete = false;
};

/// Reads the whole frames among all that the server has sent so far.
http2_response decode_http2_response(std::string_view received);

} // namespace troupe::probe
