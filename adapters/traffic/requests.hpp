#pragma once

// What the access log, the metrics and the console all make of a request.

#include "messages/proxy/request_record.hpp"

namespace troupe::traffic {

/// A 5xx, a response that was cut short, or a 4xx that the proxy itself gave.
bool is_error(const request_record& request);

/// The time until the response's headers, or until the end if none came. How long a WebSocket, a
/// stream or a download then lasts is up to its client.
duration latency_of(const request_record& request);

/// `address:port`, or empty if no endpoint was tried.
std::string endpoint_of(const request_record& request);

/// Writes each byte that is not printable ASCII as `%XX`. Dropping those that are not UTF-8 would
/// make one path look like another.
std::string as_ascii(std::string_view bytes);

} // namespace troupe::traffic
