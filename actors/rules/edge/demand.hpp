#pragma once

// edge: what a load balancer needs around it, by what it holds and is about to.

#include "actors/rules/observed/comparison.hpp"
#include "actors/rules/place/placement.hpp"
#include "messages/boards/edge_demand.hpp"
#include "messages/oci/load_balancer.hpp"

namespace troupe::rules {

/// The ports that a backend gets traffic and health checks on.
std::set<port_key> ports_into(const oci::backend& target, const oci::backend_set& set,
                              const oci::configuration& config);

/// Asks for nothing, and so has all that the intents have recorded removed.
edge_demand demand_to_clean_up(const std::vector<shared<gateway_intent>>& intents);

edge_demand edge_demand_of(const std::vector<shared<gateway_intent>>& intents,
                           const oci::load_balancer& observed, const comparison& state,
                           const placement& placed);

} // namespace troupe::rules
