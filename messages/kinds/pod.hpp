#pragma once

#include "messages/base/object.hpp"
#include "messages/base/time.hpp"

namespace troupe {

inline const std::string readiness_gate = "oke-gateway-api.jenyay.io/load-balancer-ready";

/// Only the Pods that have our readiness gate are kept. Kubernetes cannot select by that.
struct pod : object {
  static constexpr kind type{.name = "Pod",
                             .api_version = "v1",
                             .plural = "pods",
                             .built_in = true,
                             .field_selector = "status.phase=Running"};

  bool is_of_interest() const override { return is_gated; }
  bool is_gate_open() const { return gate.status == truth::yes; }

  bool is_gated = false;
  bool has_ready_containers = false;
  bool has_other_gate_closed = false;
  condition ready;
  condition gate;
  /// How long preStop hooks keep it serving once it is deleted: on each port that a container
  /// declares, and on any other.
  std::map<int, duration> stop_delays;
  duration stop_delay{};
};

} // namespace troupe
