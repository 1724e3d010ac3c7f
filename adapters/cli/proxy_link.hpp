#pragma once

// Both ends of the controller's link to the fallback proxy's pods.

#include "actors/proxy/controllers.hpp"
#include "adapters/haproxy/engine.hpp"
#include "adapters/http/server.hpp"

namespace troupe::cli {

/// Stop the loop before destroying it.
std::shared_ptr<proxy_client> make_proxy_client(const http::event_loop& loop,
                                                std::shared_ptr<cluster> api,
                                                const object_key& service_key);

/// Answers `GET /loaded?loadBalancer=ID`. Nothing for any other request.
std::optional<http::response> answer_controller(const http::incoming_request& request,
                                                const loaded_debug_state& loaded,
                                                haproxy::engine& engine);

} // namespace troupe::cli
