#pragma once

#include "actors/common/gateway_options.hpp"

namespace troupe {

/// An actor for each load balancer that some Gateway has an intent for.
controller load_balancer_controller(const shared<gateway_options>& options);

/// An actor for each load balancer whose health checks some Pod's gate waits for.
controller backend_health_controller(const shared<gateway_options>& options);

/// An actor for each load balancer that has a backend set that requests can reach.
controller set_health_controller(const shared<gateway_options>& options);

/// An actor for each load balancer whose fallback proxy is not off.
controller receipt_controller(const shared<gateway_options>& options);

} // namespace troupe
