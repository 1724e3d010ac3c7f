#pragma once

#include "adapters/doctor/installation.hpp"
#include "adapters/doctor/report.hpp"
#include "config/settings.hpp"

namespace troupe::doctor {

/// Asks the API server whether the controller's and the proxy's ServiceAccounts may do all that
/// they need to.
report check_rbac(kubernetes_reader& api, const installation& installed,
                  const config::settings& given);

} // namespace troupe::doctor
