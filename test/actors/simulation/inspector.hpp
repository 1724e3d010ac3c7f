#pragma once

#include "test/actors/simulation/scene.hpp"

namespace troupe::test {

/// Checks the design's invariants from outside the actors, and throws at the first that breaks.
class inspector {
public:
  explicit inspector(scene& on) : on_(on) {}

  /// After every step.
  void check_invariants();
  /// Now and then, since it reads every actor's page.
  void check_reconciles_never_overlap() const;
  /// What still differs between the cluster, OCI and status. Empty once they agree.
  std::string divergence();

private:
  void check_writers();
  void check_anchors();
  void check_ownership() const;
  std::string gateway_divergence(const gateway& subject);
  bool are_all_alive(std::set<std::string> pods) const;
  std::string route_divergence(const http_route& subject);
  std::string unused_part_on(const oci::load_balancer& machine);

  scene& on_;
  std::size_t calls_checked_ = 0;
  int revision_checked_ = -1;
  /// The load balancer on which each anchor went live.
  std::map<std::string, std::string> anchor_homes_;
};

} // namespace troupe::test
