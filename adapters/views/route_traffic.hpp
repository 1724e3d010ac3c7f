#pragma once

// A route's traffic as JSON, in which each pod of the proxy tells it and the console shows the sum.

#include "adapters/json/reader.hpp"
#include "adapters/json/writer.hpp"
#include "messages/proxy/route_traffic.hpp"

namespace troupe::views {

json::object encode_traffic(const route_traffic& seen);
route_traffic decode_traffic(json::view root);

/// Adds what another pod has seen. Each checks the same endpoints, so the worst finding stands.
void add_traffic(route_traffic& sum, const route_traffic& more);

} // namespace troupe::views
