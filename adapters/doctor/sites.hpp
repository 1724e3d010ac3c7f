#pragma once

#include "adapters/plan/plan.hpp"

namespace troupe::doctor {

/// Where a load balancer is, or would be: one of Troupe's Gateways, or one of its classes.
struct site {
  /// Such as "GatewayClass oci", or "Gateway shop/web".
  std::string name;
  std::string class_name;
  /// Null for a class.
  shared<gateway> subject;
  /// A Gateway's are laid over its class's.
  gateway_settings settings;
  /// Why the settings cannot be used, if they cannot. They are then empty.
  std::string rejection;

  /// Empty if there is none yet.
  std::string load_balancer_id() const;
  bool is_programmed() const;
  /// A class may leave the place to each Gateway's own config.
  bool can_create() const {
    return !settings.load_balancer_id && settings.compartment_id && settings.subnet_ids;
  }
};

using plan::all_of;

/// Whether the site is a class that has Gateways.
bool is_class_in_use(const site& place, const std::vector<site>& all);

std::set<std::string> load_balancer_ids(const std::vector<site>& sites);

/// Empty if no config names one.
std::string first_compartment(const std::vector<site>& sites);

/// The classes, and then the Gateways. `request.live` must be set.
std::vector<site> sites_in(plan::plan_request request);

} // namespace troupe::doctor
