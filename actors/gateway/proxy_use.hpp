#pragma once

#include "actors/common/gateway_options.hpp"
#include "actors/rules/core/conditions.hpp"
#include "actors/runtime/context.hpp"

namespace troupe {

inline const std::string proxy_use_condition = "oke-gateway-api.jenyay.io/ProxyInUse";

/// The Gateways whose load balancers send to the fallback proxy, or are meant to.
task<std::vector<shared<gateway>>> find_proxy_users(context& self, selection<gateway> gateways,
                                                    shared<gateway_options> options);

/// Names them in a condition of their class. The chart's admission policy reads it, and refuses to
/// remove the proxy from under them.
void set_proxy_use_condition(rules::condition_editor conditions,
                             std::vector<shared<gateway>> users);

} // namespace troupe
