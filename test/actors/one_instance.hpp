#pragma once

#include "test/actors/world/fleet.hpp"
#include "test/support/testing.hpp"

namespace troupe::test {

struct one_instance : fleet {
  void go_live(ec2_instance wanted = manifest()) {
    kubernetes.create(std::move(wanted));
    start();
    CAF_REQUIRE(becomes("Running"));
    run_for(5s);
  }

  /// Stops just after EC2 has launched, before the answer is back.
  void launch_unanswered() {
    kubernetes.create(manifest());
    start();
    CAF_REQUIRE(run_until([&] { return aws.launches == 1; }));
  }

  void replace_leader() {
    kill(*replicas.front());
    start();
  }

  static ec2_instance left_by_other_operator(const std::string& id) {
    auto old = manifest();
    old.meta.finalizers = {ec2::finalizer};
    old.status = {.instance_id = id, .state = "running", .public_ip = "<nil>"};
    return old;
  }
};

} // namespace troupe::test
