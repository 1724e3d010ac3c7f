#pragma once

#include "adapters/terminal/commands.hpp"
#include "adapters/terminal/layout.hpp"

namespace troupe::terminal {

/// What `show_actors` prints.
result<lines> describe_actors(const actors_request& request, std::size_t width);

} // namespace troupe::terminal
