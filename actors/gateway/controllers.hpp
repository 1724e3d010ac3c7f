#pragma once

#include "actors/load_balancer/load_balancer_actor.hpp"
#include "actors/runtime/options.hpp"

namespace troupe {

controller class_controller(const shared<gateway_options>& options);
controller config_controller();
controller gateway_controller(const shared<gateway_options>& options);
controller listener_set_controller(const shared<gateway_options>& options);
/// One for each kind of route.
std::vector<controller> route_controllers(const shared<gateway_options>& options);
controller backend_tls_controller(const shared<gateway_options>& options);
controller backend_policy_controller(const shared<gateway_options>& options);
/// An actor for each running Pod that has our readiness gate.
controller pod_controller(const shared<gateway_options>& options);
/// An actor for each Service that some route of ours names.
controller service_controller();

/// Adds all of these, the load-balancer actors, and the watchers and boards that they need.
void add_gateway_api(runtime_options& runtime, gateway_options options);

} // namespace troupe
