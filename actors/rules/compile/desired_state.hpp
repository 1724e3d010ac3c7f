#pragma once

// place and compile in one: from what Gateways, routes and Services report to what OCI should hold.

#include "actors/rules/compile/fill.hpp"
#include "actors/rules/place/placement.hpp"
#include "messages/oci/load_balancer.hpp"

namespace troupe::rules {

/// What OCI holds, and the stage that the fallback proxy has reached.
observed_usage observe_usage(const oci::configuration& observed, const ownership& ours,
                             const std::vector<gateway_input>& serving,
                             const backend_supply& supply);

/// The routes placed and compiled. It holds no backends, so an endpoint change leaves it good.
struct layout {
  std::vector<gateway_input> serving;
  observed_usage held;
  placement placed;
  oci::configuration routing;
  copy_on_write<generations> receipts;
};

layout lay_out(std::vector<gateway_input> serving, observed_usage held, const names& naming,
               const oci::limits& limits);

/// What is to become of a load balancer, at one moment.
struct desired_state {
  ownership ours;
  /// Under its tag, too, why the newer of a TCP and UDP pair is not served by the set that it
  /// shares.
  remarks_by_set remarks;
  oci::configuration wanted;
};

desired_state desired_state_of(const layout& laid, const backend_supply& supply,
                               const oci::configuration& present, ownership ours,
                               const oci::limits& limits);

/// All that a load balancer's actor knows, for someone else to work the desired state out from.
struct snapshot {
  std::string id;
  ownership ours;
  oci::limits limits;
  /// These two inputs are null until everyone has reported once.
  shared<std::vector<gateway_input>> serving;
  shared<backend_supply> supply;
  /// The load balancer as last read, or null.
  shared<oci::load_balancer> observed;
};

/// The Gateways on the load balancer, each as `ns/name`.
std::vector<std::string> gateways_on(const snapshot& known);

struct assessment {
  placement placed;
  desired_state desired;
};

/// `known` has `serving`. A load balancer that has not been read is taken to be empty.
assessment assess(const snapshot& known);

} // namespace troupe::rules
