#pragma once

#include "test/actors/simulation/scene.hpp"

namespace troupe::test {

/// Everything that happens to the replicas: users' edits, and faults of every sort.
class fault_injector {
public:
  explicit fault_injector(scene& on);
  fault_injector(const fault_injector&) = delete;
  ~fault_injector() { stop(); }

  void edit_something();
  void break_something();
  /// Ends all faults, so that the replicas can converge.
  void stop();

private:
  void edit_route();
  void vary_rule(route_rule& rule);
  void edit_service();
  void edit_gateway();
  void disturb_watches();
  void hide_a_kind();
  void disturb_replica();
  void restart_all_replicas();
  void cause_drift();
  fate fate_of(const call& sent);
  bool may_crash(const std::string& who);

  scene& on_;
  /// When each replica can reach the API server again.
  std::map<std::string, instant> cut_off_until_;
  std::map<std::string, int> crashes_;
  int doomed_creations_ = 0;
  /// A Gateway that is deleted before it has its load balancer back rightly leaves that standing.
  std::set<std::string> being_restored_;
  std::string hidden_kind_;
  instant hidden_until_;
};

} // namespace troupe::test
