#pragma once

#include "adapters/doctor/location.hpp"
#include "adapters/doctor/report.hpp"

namespace troupe::doctor {

/// Whether security lists and groups let clients reach the listeners, and each load balancer reach
/// its backends and the proxy.
report check_network_rules(const tenancy& in);

} // namespace troupe::doctor
