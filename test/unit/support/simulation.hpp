#pragma once

#include "actors/rules/compile/desired_state.hpp"
#include "actors/rules/progress/progress.hpp"

namespace troupe::testing {

/// The rules, from placement to the next write, driving a model of a load balancer. A write throws
/// if OCI would refuse it, or if it touches what is not ours.
struct simulation {
  std::vector<rules::gateway_input> gateways;
  /// By the name of the Service.
  std::map<std::string, std::set<oci::backend>> ready;
  /// The others' backends are not Pods.
  std::map<std::string, duration> stop_delays;
  rules::ownership ours{rules::names{}};
  oci::limits limits;
  rules::exclusions exclusions;
  oci::configuration observed;
  /// For the nodes, the fallback proxy, and Services of which `ready` cannot say enough.
  rules::backend_supply supply;

  rules::placement placed() const;
  rules::desired_state desired_state() const;
  oci::configuration wanted() const { return desired_state().wanted; }
  std::vector<route_outcome> outcomes(const rules::failures& known = {}) const;

  /// Makes one write, if there is one to make.
  std::optional<rules::planned_write> step(bool endpoints_first = true);
  /// Writes until nothing is left, and names each write. Throws if that never happens.
  std::vector<std::string> settle();
  std::set<std::string> differences() const;
};

rules::backend_supply supply_of(const simulation& model);

/// Throws if the route has none.
route_outcome outcome_of(const simulation& model, const std::string& route_name);

} // namespace troupe::testing
