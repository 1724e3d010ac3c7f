#pragma once

#include "actors/common/gateway_options.hpp"
#include "actors/rules/resolve/entitlement.hpp"

namespace troupe {

struct parameters {
  gateway_settings settings;
  /// Why the settings cannot be used, if they cannot.
  std::optional<std::string> message;
  /// The class has no config, or one that says `allowOverrides: true`.
  bool is_unrestricted = false;
  rules::network_overrides overrides;
};

/// Follows one parametersRef to a GatewayConfig or a ConfigMap. No reference gives no settings.
task<result<parameters>> load_parameters(context& self, std::optional<object_ref> ref);

/// The Gateway's own settings over its class's.
task<result<parameters>> load_parameters(context& self, shared<gateway> subject,
                                         shared<gateway_class> its_class,
                                         shared<gateway_options> options);

} // namespace troupe
