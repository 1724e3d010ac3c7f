#pragma once

#include "adapters/terminal/layout.hpp"

namespace troupe::terminal {

/// The answer of `GET /api/actors/{id}`. `width` sizes the drawings; no text is cut.
lines render_actor(json::view actor, std::size_t width);

} // namespace troupe::terminal
