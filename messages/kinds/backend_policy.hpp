#pragma once

// The BackendPolicy kind, with defaults filled in.

#include "messages/kinds/gateway_config.hpp"
#include "messages/kinds/service_policy.hpp"
#include "messages/oci/configuration.hpp"

namespace troupe {

/// What is unset or empty is left at its default.
struct backend_tuning {
  std::optional<oci::health_check> health;
  /// As a load balancer names it.
  std::string algorithm;
  std::optional<oci::cookie_persistence> cookie;

  bool operator==(const backend_tuning&) const = default;
};

struct backend_policy : service_policy {
  static constexpr kind type{"BackendPolicy", "oke-gateway-api.jenyay.io/v1", "backendpolicies"};

  backend_tuning tuning;
  std::optional<placement_mode> placement;
};

} // namespace troupe
