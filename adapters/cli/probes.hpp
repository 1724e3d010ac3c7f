#pragma once

#include "actors/runtime/runtime.hpp"
#include "adapters/http/server.hpp"

namespace troupe::cli {

/// Answers /healthz, /readyz and /metrics.
http::response answer_probe(const http::incoming_request& request, const runtime& replica);

} // namespace troupe::cli
