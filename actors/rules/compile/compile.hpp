#pragma once

// compile: a placement as the OCI configuration that serves it.

#include "actors/rules/core/routing_condition.hpp"
#include "actors/rules/place/placement.hpp"

namespace troupe::rules {

/// A rule of a port's routing policy, before it is printed.
struct compiled_rule {
  std::string name;
  routing_condition condition;
  /// The set that it leads to. It is empty for the port's default set, which is where a guard
  /// leads.
  std::string backend_set;
  /// The entry that it was compiled from, or null for a guard of host_guards.hpp.
  const table_entry* entry = nullptr;
};

/// The rules point into `placed`.
std::vector<compiled_rule> compile_rules(const placement& placed, int port, const names& naming);

/// All but the backends, the shape and the security groups.
oci::configuration compile(const placement& placed, const names& naming);

/// OCI refuses a policy with no rules. This one sends everything where no policy would.
oci::routing_rule placeholder_rule(const std::string& default_set);

/// Takes the shape and the security groups each from the oldest Gateway that sets them.
void choose_settings(oci::configuration& wanted, const std::vector<gateway_input>& gateways,
                     const oci::configuration& observed);

} // namespace troupe::rules
