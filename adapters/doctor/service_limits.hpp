#pragma once

#include "adapters/doctor/location.hpp"
#include "adapters/doctor/report.hpp"

namespace troupe::doctor {

/// Whether the tenancy's limits, and its compartments' quotas, leave room for the load balancers
/// that are waited for, or else for one more.
report check_service_limits(const tenancy& in);

} // namespace troupe::doctor
