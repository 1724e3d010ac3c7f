#pragma once

#include "adapters/cli/exit_status.hpp"
#include "config/settings.hpp"

namespace troupe::cli {

/// Runs the controller until SIGTERM or SIGINT. It fails at once if it cannot be set up, and
/// otherwise returns the exit status.
result<int> start(const config::settings& given);

/// Runs the fallback proxy in the same way.
result<int> serve_fallback(const config::settings& given);

} // namespace troupe::cli
