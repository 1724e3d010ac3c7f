#pragma once

#include "adapters/doctor/installation.hpp"
#include "adapters/doctor/report.hpp"
#include "config/settings.hpp"

namespace troupe::doctor {

/// Whether the Gateway API's CRDs are there in a release that Troupe supports, and Troupe's own are
/// as new as this program.
report check_definitions(kubernetes_reader& api, const installation& installed,
                         const config::settings& given);

} // namespace troupe::doctor
