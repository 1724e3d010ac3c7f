#pragma once

#include "adapters/terminal/layout.hpp"

namespace troupe::terminal {

/// Draws an actor's events and reconciles on one time axis. A reconcile may be a speck there, so
/// the latest follow, each with the events that queued it and with its steps on an axis of its own.
lines render_timeline(json::view actor, std::size_t width);

} // namespace troupe::terminal
