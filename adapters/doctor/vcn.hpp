#pragma once

#include "adapters/doctor/oci_reader.hpp"
#include "messages/base/address_block.hpp"

namespace troupe::doctor {

struct subnet {
  std::string id;
  std::string name;
  std::string compartment_id;
  std::string vcn_id;
  std::string state;
  /// IPv4 only, since a load balancer reaches its backends that way.
  address_blocks blocks;
  std::set<std::string> security_list_ids;
  bool is_private = false;
  bool is_regional = true;
  bool has_ipv6 = false;
};

result<subnet> read_subnet(oci_reader& cloud, const std::string& id);

/// The subnets of the same VCN, as far as they are in the same compartment.
result<std::vector<subnet>> read_neighbours(oci_reader& cloud, const subnet& known);

/// The rules, in both directions, of a subnet's security lists and of some security groups.
result<std::vector<oci::flow>> read_rules(oci_reader& cloud, const std::set<std::string>& list_ids,
                                          const std::set<std::string>& group_ids);

/// The security groups of the interface that has the address.
result<std::set<std::string>> read_groups_of(oci_reader& cloud, const subnet& home,
                                             const std::string& address);

} // namespace troupe::doctor
