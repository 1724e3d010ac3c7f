#pragma once

#include "actors/rules/observed/observed_usage.hpp"

namespace troupe::rules {

/// OCI refuses a header line of over 8 KB, such as a large cookie, unless a rule raises that. This
/// gives each HTTP listener such a rule, if there is room left, and it has none from someone else.
void raise_header_limits(oci::configuration& wanted, const oci::configuration& observed,
                         const observed_usage& held, const oci::limits& limits);

} // namespace troupe::rules
