#pragma once

#include "actors/runtime/runtime.hpp"
#include "adapters/http/server.hpp"
#include "adapters/telemetry/prometheus.hpp"

namespace troupe::cli {

/// Records series that are made anew for each scrape.
using metric_collector = std::function<void(prometheus_metrics&)>;

/// Answers /healthz, /readyz and /metrics.
http::response answer_probe(const http::incoming_request& request, const runtime& replica,
                            const prometheus_metrics& recorded,
                            const metric_collector& collect_more = {});

} // namespace troupe::cli
