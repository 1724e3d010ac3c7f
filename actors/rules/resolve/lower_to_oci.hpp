#pragma once

// Each rule as OCI can serve it: a condition, and then a backend set, a redirect or an error.

#include "actors/rules/resolve/lowered_route.hpp"
#include "actors/rules/resolve/resolve.hpp"

namespace troupe::rules {

/// A rule that OCI cannot serve fails closed on each match that OCI can test.
lowered_route lower_to_oci(const std::vector<resolved_rule>& rules);

} // namespace troupe::rules
