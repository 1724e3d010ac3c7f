#pragma once

// `troupe doctor --probe`: tries Troupe's assumptions about OCI on scratch load balancers.

#include "adapters/doctor/report.hpp"
#include "adapters/probe/workspace.hpp"
#include "messages/kinds/gateway_config.hpp"

namespace troupe::probe {

struct probe_request {
  /// The class or Gateway whose settings these are. They must have a compartment and subnets.
  std::string site_name;
  gateway_settings settings;
  std::string image;
  /// Asked once the user has been told what will be made.
  std::function<bool()> is_approved;
};

/// Talks to the user on stderr. The report has no identifiers. It fails only if nothing was made.
result<doctor::report> run_trials(connections given, const probe_request& asked);

} // namespace troupe::probe
