#pragma once

#include "adapters/doctor/findings.hpp"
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

/// OCI answers 404 both for what is not there and for what may not be seen. That is a failure if
/// the controller would get the same, or if these credentials see other things of that kind.
void note_unseen(findings& found, const tenancy& in, const std::string& what, const failure& why,
                 const oci_read& others, const std::string& remedy);

/// The call that lists the subnets of the first compartment that a config names.
oci_read some_subnets(const tenancy& in);

} // namespace troupe::doctor
