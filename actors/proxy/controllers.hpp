#pragma once

// The actors of `troupe fallback`. Routes, policies and Services have the controller's own, which
// here only report.

#include "actors/gateway/controllers.hpp"
#include "messages/ports/proxy_engine.hpp"

namespace troupe {

/// What the engine serves. There is none until it has loaded a whole plan.
struct loaded_debug_state : debug_state {
  std::map<std::string, shared<proxy_table>> tables;
};

/// Where OCI may still be sending requests.
struct addresses_debug_state : debug_state {
  std::set<std::string> in_use;
};

inline const std::string grant_list_actor_kind = "ProxyGrantList";

/// The one actor that reads the grants. It shows those addresses. The proxy may not watch
/// Secrets, so it gets the one that has its keys from `api`.
controller grant_list_controller(const shared<gateway_options>& options,
                                 std::shared_ptr<cluster> api);

/// An actor for each load balancer whose proxy is on.
controller table_controller(const shared<gateway_options>& options);

inline const std::string engine_actor_kind = "ProxyEngine";

/// The one actor that feeds the engine.
controller engine_controller(const shared<gateway_options>& options,
                             std::shared_ptr<proxy_engine> engine);

/// Adds all of these, and the watchers and boards that they need. `options` have no `proxy`.
void add_proxy(runtime_options& runtime, gateway_options options,
               std::shared_ptr<proxy_engine> engine);

} // namespace troupe
