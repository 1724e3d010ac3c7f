#include "actors/gateway/controllers.hpp"

#include "messages/core_api.hpp"

namespace troupe {

void add_gateway_api(runtime_options& runtime, gateway_options options) {
  runtime.watched.insert(runtime.watched.end(),
                         {&gateway_class::type, &gateway::type, &http_route::type,
                          &reference_grant::type, &gateway_config::type, &config_map::type,
                          &cluster_namespace::type, &service::type, &endpoint_slice::type});
  runtime.reported.insert(runtime.reported.end(),
                          {&gateway_intent::type, &route_report::type, &service_report::type,
                           &gateway_outcome::type, &route_outcome::type});
  options.meter = runtime.meter;
  const auto common = share(std::move(options));
  runtime.controllers.insert(runtime.controllers.end(),
                             {class_controller(common), config_controller(),
                              gateway_controller(common), route_controller(common),
                              service_controller(), load_balancer_controller(common)});
}

} // namespace troupe
