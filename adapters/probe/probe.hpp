#pragma once

// `troupe doctor --probe`: tries Troupe's assumptions about OCI on scratch load balancers.

#include "adapters/doctor/report.hpp"
#include "adapters/probe/probe_request.hpp"
#include "adapters/probe/workspace.hpp"

namespace troupe::probe {

/// Talks to the user on stderr. The report has no identifiers. It fails only if nothing was made.
result<doctor::report> run_trials(connections given, const probe_request& asked);

} // namespace troupe::probe
