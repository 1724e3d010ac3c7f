#pragma once

#include "adapters/terminal/layout.hpp"

namespace troupe::terminal {

/// The answer of `GET /api/actors/{id}`. `width` sizes the drawings; no text is cut.
/// `load_balancer` is what the API says of it, if the actor is one's. `overview` says whose
/// history this is.
lines render_actor(json::view actor, std::size_t width, json::view load_balancer = {},
                   json::view overview = {});

} // namespace troupe::terminal
