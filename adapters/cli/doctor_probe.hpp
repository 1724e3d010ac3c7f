#pragma once

#include "adapters/cli/doctor_options.hpp"
#include "adapters/cli/live_reader.hpp"
#include "adapters/doctor/report.hpp"
#include "adapters/doctor/sites.hpp"

namespace troupe::cli {

/// `troupe doctor --probe`.
result<doctor::report> run_probe(const doctor_options& options, const config::settings& given,
                                 live_reader& reader, const std::vector<doctor::site>& sites);

/// A warning for each compartment that a class would be probed in, if a probe has left something.
doctor::report check_probe_leftovers(const config::settings& given, live_reader& reader,
                                     const std::vector<doctor::site>& sites);

} // namespace troupe::cli
