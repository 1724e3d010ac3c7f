#pragma once

#include "adapters/doctor/location.hpp"
#include "adapters/doctor/report.hpp"

namespace troupe::doctor {

/// Whether the subnets and security groups that the configs name are there, and suit their load
/// balancers.
report check_subnets(const tenancy& in);

} // namespace troupe::doctor
