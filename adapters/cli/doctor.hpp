#pragma once

#include "adapters/cli/doctor_options.hpp"
#include "config/settings.hpp"

namespace troupe::cli {

/// Prints the report, and returns the exit status.
result<int> run_doctor(const doctor_options& options, config::sources given);

} // namespace troupe::cli
