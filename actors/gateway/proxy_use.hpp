#pragma once

#include "actors/common/gateway_options.hpp"
#include "actors/rules/core/conditions.hpp"
#include "actors/runtime/selection.hpp"

namespace troupe {

inline const std::string proxy_use_condition = "oke-gateway-api.jenyay.io/ProxyInUse";

/// Names, in a condition of their class, the Gateways whose load balancers may send to the fallback
/// proxy. The chart's admission policy reads it, and refuses to remove the proxy from under them.
void set_proxy_use_condition(rules::condition_editor conditions, const selection<gateway>& gateways,
                             const gateway_options& options);

} // namespace troupe
