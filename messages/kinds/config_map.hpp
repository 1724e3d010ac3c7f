#pragma once

#include "messages/base/key_pair.hpp"
#include "messages/kinds/gateway_config.hpp"
#include "messages/proxy/grant.hpp"

namespace troupe {

struct config_map : object {
  static constexpr kind type{.name = "ConfigMap",
                             .api_version = "v1",
                             .plural = "configmaps",
                             .loaded_on_demand = true,
                             .built_in = true};

  /// The ConfigMap's data, read as a GatewayConfig's keys.
  gateway_settings settings;
  /// Why the data cannot be read that way, if it cannot.
  std::string settings_rejection;
  authority_bundle authorities;
  /// Only the fallback proxy's own has these.
  std::optional<proxy_grants> grants;
};

} // namespace troupe
