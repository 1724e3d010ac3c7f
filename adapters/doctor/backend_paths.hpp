#pragma once

#include "adapters/doctor/findings.hpp"
#include "adapters/doctor/location.hpp"
#include "adapters/doctor/vcn.hpp"

namespace troupe::doctor {

/// A load balancer in one of its subnets.
struct balancer_interface {
  const site& place;
  const location& at;
  subnet home;
  /// Those of the subnet's security lists, and of the load balancer's groups.
  std::vector<oci::flow> rules;
};

/// Checks the way to each backend that OCI has, and to the proxy, which a first Gateway will need.
/// Returns their addresses.
std::set<std::string> check_backend_paths(findings& found, const tenancy& in,
                                          const balancer_interface& from);

} // namespace troupe::doctor
