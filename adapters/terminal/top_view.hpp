#pragma once

#include "adapters/terminal/screen.hpp"
#include "adapters/terminal/selection.hpp"

namespace troupe::terminal {

/// The answers that one frame of `top` shows.
struct snapshot {
  json::document overview;
  json::document load_balancers;
  console_answer actors;
};

/// At most `size.rows` lines, none wider than `size.columns`.
frame render_top(const snapshot& latest, const sort_order& order, screen_size size);

/// The same view with a line of keys. While the console does not answer, it says why, above what
/// the console said last.
frame render_live_top(const std::optional<snapshot>& latest,
                      const std::optional<failure>& last_failure, const sort_order& order,
                      screen_size size);

} // namespace troupe::terminal
