#pragma once

#include "messages/base/address_block.hpp"
#include "messages/boards/edge_demand.hpp"
#include "messages/oci/edge.hpp"

namespace troupe::doctor {

/// One end of a connection, as security rules see it.
struct network_peer {
  /// It may have any address in these.
  address_blocks blocks;
  std::set<std::string> group_ids;
};

/// Whether a rule lets traffic to that port go out to `other`, or come in from it.
bool admits(const std::vector<oci::flow>& rules, bool is_egress, const network_peer& other,
            port_key port);

/// The CIDRs and security groups that may connect to that port.
std::set<std::string> sources_admitted(const std::vector<oci::flow>& rules, port_key port);

/// Such as "TCP 80, 443 and UDP 53".
std::string describe_ports(const std::set<port_key>& ports);

} // namespace troupe::doctor
