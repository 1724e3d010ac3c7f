#pragma once

#include "adapters/doctor/location.hpp"
#include "adapters/doctor/report.hpp"

namespace troupe::doctor {

/// Whether the addresses that configs and Gateways ask for are reserved, and free or theirs.
report check_reserved_ips(const tenancy& in);

} // namespace troupe::doctor
