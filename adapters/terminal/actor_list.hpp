#pragma once

// The answer of `GET /api/actors`, as text.

#include "adapters/terminal/layout.hpp"

#include <set>

namespace troupe::terminal {

/// A heading, and then a line for each actor.
lines render_table(json::view actors, std::size_t width);

/// The actors in `wanted` under their supervisors, as a table whose first column is the tree.
/// Siblings keep their order.
lines render_tree(json::view actors, const std::set<std::string>& wanted, bool with_descendants,
                  std::size_t width);

} // namespace troupe::terminal
