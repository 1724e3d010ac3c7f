#pragma once

#include "messages/base/object.hpp"

namespace troupe::takeover {

inline const std::string old_group = "oke-gateway-api.gemyago.github.io";

struct old_config : object {
  static constexpr kind type{"OldGatewayConfig", "oke-gateway-api.gemyago.github.io/v1",
                             "gateway-configs"};

  std::string load_balancer_id;
};

/// Selects what shows that the old controller may still be writing.
inline const std::string running = index_key("old-controller", "running");

struct workload : object {
  std::vector<std::string> index_keys() const override {
    return runs_old_controller ? std::vector{running} : std::vector<std::string>{};
  }

  bool runs_old_controller = false;
};

/// The label finds pods that are still terminating, and the image finds a release that was renamed.
/// Both kinds are watched in the whole cluster, whichever namespaces Troupe serves.
struct old_pod : workload {
  static constexpr kind type{.name = "OldControllerPod",
                             .api_version = "v1",
                             .plural = "pods",
                             .namespaced = false,
                             .built_in = true,
                             .label_selector = "app.kubernetes.io/name=oke-gateway-api-controller"};
};

struct deployment : workload {
  static constexpr kind type{.name = "Deployment",
                             .api_version = "apps/v1",
                             .plural = "deployments",
                             .namespaced = false,
                             .built_in = true};
};

} // namespace troupe::takeover
