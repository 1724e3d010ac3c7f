#pragma once

// explain: what becomes of one request.

#include "actors/rules/compile/desired_state.hpp"
#include "actors/rules/explain/explanation.hpp"

namespace troupe::rules {

/// Without `gateway`, it goes by the request's address, port and host, and fails if that leaves
/// several that would serve it.
result<explanation> explain(const std::vector<snapshot>& load_balancers,
                            const http_request& request, const std::optional<object_key>& gateway);

} // namespace troupe::rules
