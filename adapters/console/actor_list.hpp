#pragma once

#include "actors/runtime/registry.hpp"
#include "adapters/http/server.hpp"

namespace troupe::console {

/// Filters, sorts and pages here, so that a browser never has to take in every actor.
http::response list_actors(const registry& actors, const http::incoming_request& request,
                           wall_time now);

} // namespace troupe::console
