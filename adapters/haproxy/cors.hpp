#pragma once

#include "adapters/haproxy/steps.hpp"
#include "messages/route/filters.hpp"

namespace troupe::haproxy {

/// Answers preflight requests, and marks other responses. Names and methods must be tokens.
steps cors_steps(const cors_policy& policy);

} // namespace troupe::haproxy
