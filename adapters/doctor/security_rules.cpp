#include "adapters/doctor/security_rules.hpp"

namespace troupe::doctor {
namespace {

bool covers_port(const oci::flow& rule, bool is_egress, port_key port) {
  const auto& protocol = port.is_udp ? oci::udp_number : oci::tcp_number;
  return rule.is_egress == is_egress && (rule.protocol == "all" || rule.protocol == protocol)
         && rule.ports.first <= port.number && port.number <= rule.ports.last;
}

} // namespace

bool admits(const std::vector<oci::flow>& rules, bool is_egress, const network_peer& other,
            port_key port) {
  std::vector<std::string> cidrs;
  for (const auto& rule : rules) {
    if (!covers_port(rule, is_egress, port))
      continue;
    if (rule.is_peer_a_group && other.group_ids.contains(rule.peer))
      return true;
    cidrs.push_back(rule.peer);
  }
  return is_within(other.blocks, parse_blocks(cidrs));
}

std::set<std::string> sources_admitted(const std::vector<oci::flow>& rules, port_key port) {
  return map_to_set(
      filtered(rules, [&](const oci::flow& rule) { return covers_port(rule, false, port); }),
      &oci::flow::peer);
}

std::string describe_ports(const std::set<port_key>& ports) {
  std::map<std::string, std::vector<int>> numbers;
  for (const auto& each : ports)
    numbers[each.is_udp ? "UDP" : "TCP"].push_back(each.number);
  return join(
      map_to_vector(numbers,
                    [](const auto& each) { return each.first + " " + join(each.second, ", "); }),
      " and ");
}

} // namespace troupe::doctor
