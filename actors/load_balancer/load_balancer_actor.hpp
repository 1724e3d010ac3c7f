#pragma once

#include "actors/rules/names.hpp"
#include "actors/runtime/controller.hpp"
#include "messages/cloud.hpp"
#include "messages/metrics.hpp"

namespace troupe {

/// What the Gateway API's actors share.
struct gateway_options {
  std::string controller_name;
  std::shared_ptr<oci::cloud> cloud;
  rules::names naming;
  oci::limits limits;
  /// How often an idle load balancer is read, to repair drift. Zero never reads it.
  duration drift_interval = 60s;
  std::shared_ptr<metrics> meter;
  /// The date against which certificates expire, if not the actor's own clock's.
  std::optional<wall_time> today;
};

/// An actor for each load balancer that some Gateway has an intent for.
controller load_balancer_controller(const shared<gateway_options>& options);

} // namespace troupe
