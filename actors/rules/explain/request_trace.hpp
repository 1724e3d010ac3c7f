#pragma once

// The way of one request through one Gateway: its listener, rule and backends.

#include "actors/rules/compile/desired_state.hpp"
#include "actors/rules/explain/explanation.hpp"

namespace troupe::rules {

/// `gateway` is one of those that `site` serves.
explanation trace_request(const http_request& request, const gateway_input& gateway,
                          const snapshot& site);

} // namespace troupe::rules
