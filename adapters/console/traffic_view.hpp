#pragma once

#include "actors/runtime/registry.hpp"
#include "adapters/http/message.hpp"
#include "messages/coroutines/reply.hpp"
#include "messages/proxy/route_traffic.hpp"

namespace troupe::console {

/// Asks the pod of the fallback proxy whose status port is at that address.
using traffic_source = std::function<reply<route_traffic>(const oci::backend&, const route_name&)>;

/// Asks every pod of the proxy about the route whose actor has that id, and sums their answers.
task<http::response> show_traffic(const registry& actors, const traffic_source& ask, std::string id,
                                  wall_time now);

} // namespace troupe::console
