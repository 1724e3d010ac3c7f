#pragma once

#include "actors/runtime/runtime.hpp"
#include "adapters/http/server.hpp"
#include "adapters/telemetry/prometheus.hpp"

namespace troupe::cli {

/// Answers /healthz, /readyz and /metrics.
http::response answer_probe(const http::incoming_request& request, const runtime& replica,
                            const prometheus_metrics& recorded);

} // namespace troupe::cli
