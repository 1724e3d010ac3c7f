#pragma once

#include "messages/ports/proxy_engine.hpp"
#include "messages/proxy/route_traffic.hpp"

namespace troupe::traffic {

/// The routes in a plan, and the Service ports that they send to.
struct served_routes {
  std::map<route_name, std::set<service_port>> routes;
  /// Each port's set holds only that port, so that both kinds of series are made alike.
  std::map<service_port, std::set<service_port>> ports;
};

served_routes routes_in(const proxy_plan& plan);

} // namespace troupe::traffic
