#pragma once

#include "adapters/doctor/oci_reader.hpp"
#include "adapters/doctor/policy_language.hpp"
#include "adapters/doctor/sites.hpp"

namespace troupe::doctor {

/// Where a site's load balancer is, or would be made.
struct location {
  std::string compartment_id;
  std::set<std::string> subnet_ids;
  std::set<std::string> group_ids;
  bool is_private = false;
  /// Unset if it is yet to be made, or cannot be read.
  std::optional<oci::load_balancer> existing;
};

/// It is empty if neither the config nor OCI says.
location location_of(oci_reader& cloud, const site& place);

/// What the checks of the tenancy work from.
struct tenancy {
  oci_reader& cloud;
  principal who;
  const std::vector<site>& sites;
  const plan::objects_by_kind& objects;
  /// The proxy's Service, if it is installed.
  std::optional<object_key> proxy;
};

} // namespace troupe::doctor
