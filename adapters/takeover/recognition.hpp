#pragma once

// Which parts of a load balancer are oke-gateway-api's, and what each becomes. It tags nothing, so
// names are all there is to go by; whatever they do not point at is left alone.

#include "actors/rules/compile/desired_state.hpp"

namespace troupe::takeover {

/// One Gateway, and all that bears on it.
struct existing_setup {
  shared<gateway> subject;
  std::vector<shared<route>> routes;
  /// All that the cluster has, since a set outlives the last route to its Service.
  std::vector<shared<service>> services;
  rules::gateway_input input;
  rules::backend_supply supply;
  /// As OCI has it.
  oci::configuration stored;
  rules::names naming;
  oci::limits limits;
};

/// The rule of a route that one of the old policies' rules was made from.
struct rule_origin {
  shared<route> source;
  std::size_t index = 0;
};

/// The route and rule that each old rule came from, by its name.
std::map<std::string, rule_origin> origins_of_rules(const existing_setup& found);

struct takeover_plan {
  name_aliases aliases;
  /// What Troupe would make of the load balancer, with that.
  rules::assessment plan;
};

takeover_plan recognise(const existing_setup& found);

} // namespace troupe::takeover
