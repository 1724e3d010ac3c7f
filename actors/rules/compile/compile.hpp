#pragma once

// compile: a placement as the OCI configuration that serves it.

#include "actors/rules/place/placement.hpp"

namespace troupe::rules {

/// All but the backends, the shape and the security groups.
oci::configuration compile(const placement& placed, const names& naming);

/// OCI refuses a policy with no rules. This one sends everything where no policy would.
oci::routing_rule placeholder_rule(const std::string& default_set);

/// Takes the shape and the security groups each from the oldest Gateway that sets them.
void choose_settings(oci::configuration& wanted, std::vector<gateway_input> gateways,
                     const oci::configuration& observed);

} // namespace troupe::rules
