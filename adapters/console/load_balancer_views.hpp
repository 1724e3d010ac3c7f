#pragma once

#include "actors/runtime/registry.hpp"
#include "adapters/http/server.hpp"
#include "adapters/json/writer.hpp"

namespace troupe::console {

json::value list_load_balancers(const registry& actors);
http::response show_load_balancer(const registry& actors, const std::string& id, wall_time now);
http::response explain_request(const registry& actors, const http::incoming_request& request);

} // namespace troupe::console
