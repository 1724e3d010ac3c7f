#pragma once

#include "test/actors/world/shop.hpp"

namespace troupe::test {

/// A Service's Pods, and what the Deployment controller and the kubelets do with them. A Pod's name
/// is its address too.
class deployment {
public:
  struct pod_template {
    bool is_gated;
    duration pre_stop;
  };
  static constexpr pod_template ordinary{false, 0s};
  static constexpr pod_template protected_pods{true, 60s};

  /// The Service exists, with no endpoints.
  deployment(shop& home, std::string service_name, pod_template spec);
  deployment(const deployment&) = delete;

  /// Replaces the Pods one by one, each only once its successor is ready.
  void roll(pod_template spec);
  /// Deletes a Pod that has no successor yet, as the drain of a node does.
  void evict();
  /// Every Pod stops being ready, until `is_up` says that it is.
  void fail_probes();
  bool is_rolling() const;
  const std::string& name() const { return service_name_; }
  bool is_alive(const std::string& address) const { return pods_.contains(address); }

  std::function<void(const std::string& address)> on_start = [](const auto&) {};
  std::function<void(const std::string& address)> on_stop = [](const auto&) {};
  /// Whether its readiness probe passes, and whether it goes on running past its preStop hook.
  std::function<bool(const std::string& address)> is_up = [](const auto&) { return true; };
  std::function<bool(const std::string& address)> lingers = [](const auto&) { return false; };

private:
  struct member {
    pod_template spec;
    int revision = 0;
    bool is_ready = false;
    std::optional<instant> stops_at;
  };

  void tick();
  void start_pod();
  void stop_pod(member& state);
  void follow_pod(const std::string& name, member& state);
  void replace_a_pod();
  void write_slice();

  static constexpr std::ptrdiff_t replicas = 2;

  shop& home_;
  std::string service_name_;
  pod_template spec_;
  int revision_ = 0;
  int started_ = 0;
  std::map<std::string, member> pods_;
  bool has_changed_ = false;
};

} // namespace troupe::test
