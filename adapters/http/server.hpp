#pragma once

#include "adapters/http/event_loop.hpp"
#include "adapters/http/message.hpp"

namespace troupe::http {

struct incoming_request {
  std::string method;
  /// Decoded, and without the query.
  std::string path;
  parameters query;
  /// Names are in lower case. The values of a repeated header are joined by commas.
  string_map headers;
  /// The client's address.
  std::string peer;

  /// These two give an empty value if there is none.
  std::string header(const std::string& name) const { return find_or_empty(headers, name); }
  std::string parameter(const std::string& name) const;
};

using request_handler = std::function<response(const incoming_request&)>;

/// Serves plain HTTP on `host:port` until the loop stops, calling `handler` on the loop. An empty
/// host means every address. Returns the port, which the system chooses if it was 0.
result<int> serve(const event_loop& loop, const std::string& address, request_handler handler);

using async_handler = std::function<task<response>(incoming_request)>;

/// The same, for a handler that may have to wait. Other requests are served meanwhile.
result<int> serve_async(const event_loop& loop, const std::string& address, async_handler handler);

} // namespace troupe::http
