#pragma once

// The actors of `troupe fallback`. Routes, policies and Services have the controller's own, which
// here only report.

#include "actors/gateway/controllers.hpp"

namespace troupe {

/// What the engine serves. There is none until it has loaded a whole plan.
struct loaded_exhibit : exhibit {
  std::map<std::string, shared<proxy_table>> tables;
};

/// Those that the proxy keeps a table for. It keeps one even if the fallback is turned off there,
/// so that turning it on or off fails no request.
std::vector<object_key> load_balancers_of(const gateway& subject, const gateway_options& options);

/// An actor for each of those.
controller table_controller(const shared<gateway_options>& options);

inline const std::string engine_actor_kind = "ProxyEngine";

/// The one actor that feeds the engine.
controller engine_controller(const shared<gateway_options>& options,
                             std::shared_ptr<proxy_engine> engine);

/// Adds all of these, and the watchers and boards that they need. `options` have no keeper.
void add_proxy(runtime_options& runtime, gateway_options options,
               std::shared_ptr<proxy_engine> engine);

} // namespace troupe
