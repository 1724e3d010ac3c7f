#pragma once

// Both ends of the console's link to the fallback proxy's pods.

#include "adapters/console/traffic_view.hpp"
#include "adapters/http/server.hpp"
#include "adapters/traffic/monitor.hpp"

namespace troupe::cli {

/// Stop the loop before destroying it.
console::traffic_source make_traffic_source(const http::event_loop& loop);

/// Answers `GET /traffic?kind=KIND&route=NAMESPACE/NAME`. Nothing for any other request.
std::optional<http::response> answer_console(const http::incoming_request& request,
                                             const traffic::monitor& seen,
                                             const traffic::check_source& checks_of);

} // namespace troupe::cli
