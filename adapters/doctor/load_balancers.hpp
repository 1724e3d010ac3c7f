#pragma once

#include "adapters/doctor/location.hpp"

namespace troupe::doctor {

/// Whether the load balancers that configs adopt, and that Gateways have, are there.
report check_load_balancers(const tenancy& in);

} // namespace troupe::doctor
