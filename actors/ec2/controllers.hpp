#pragma once

#include "actors/common/pacer.hpp"
#include "actors/runtime/options.hpp"
#include "messages/ports/compute.hpp"

namespace troupe {

/// What the EC2 module's actors share.
struct ec2_options {
  std::shared_ptr<ec2::compute> cloud;
  /// Launching at the rate that EC2 allows is quicker than being throttled and backing off.
  std::shared_ptr<pacer> launch_turns = std::make_shared<pacer>(2);
  /// How often instances at rest are checked. Zero never checks them.
  duration drift_interval = 60s;
};

controller instance_controller(const shared<ec2_options>& options);
/// An actor for each region that has an instance to look at.
controller region_controller(const shared<ec2_options>& options);

/// Adds both, and the watcher and boards that they need.
void add_ec2(runtime_options& runtime, ec2_options options);

} // namespace troupe
