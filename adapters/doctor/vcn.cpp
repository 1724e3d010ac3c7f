#include "adapters/doctor/vcn.hpp"

#include "adapters/oci/edge_wire.hpp"

namespace troupe::doctor {
namespace {

subnet decode_whole_subnet(json::view source) {
  const auto blocks = oci::decode_subnet_blocks(source);
  return {.id = source["id"].text(),
          .name = source["displayName"].text(source["id"].text()),
          .compartment_id = source["compartmentId"].text(),
          .vcn_id = source["vcnId"].text(),
          .state = source["lifecycleState"].text(),
          .blocks = parse_blocks({blocks.begin(), blocks.end()}),
          .security_list_ids = source["securityListIds"].text_set(),
          .is_private = source["prohibitPublicIpOnVnic"].boolean(),
          .is_regional = !source["availabilityDomain"],
          .has_ipv6 =
              !source["ipv6CidrBlock"].text().empty() || !source["ipv6CidrBlocks"].items().empty()};
}

/// A client does not choose its own port, so a rule that names a few admits next to nothing.
oci::flow decode_flow(json::view source) {
  constexpr oci::port_range ephemeral{32'768, 60'999};
  auto rule = oci::decode_security_rule(source).admits;
  const auto range =
      source[rule.protocol == oci::udp_number ? "udpOptions" : "tcpOptions"]["sourcePortRange"];
  if (range
      && (range["min"].integer() > ephemeral.first || range["max"].integer() < ephemeral.last))
    rule.protocol.clear();
  return rule;
}

std::vector<oci::flow> decode_security_list(json::view source) {
  auto rules = source["ingressSecurityRules"].each(decode_flow);
  append(rules, source["egressSecurityRules"].each(decode_flow));
  return rules;
}

std::pair<std::string, std::string> decode_address_and_vnic(json::view source) {
  return {source["ipAddress"].text(), source["vnicId"].text()};
}

} // namespace

result<subnet> read_subnet(oci_reader& cloud, const std::string& id) {
  return cloud.get({oci::api_name::core, {"subnets", id}}, decode_whole_subnet);
}

result<std::vector<subnet>> read_neighbours(oci_reader& cloud, const subnet& known) {
  return cloud.list({oci::api_name::core,
                     {"subnets"},
                     {{"compartmentId", known.compartment_id}, {"vcnId", known.vcn_id}}},
                    decode_whole_subnet);
}

result<std::vector<oci::flow>> read_rules(oci_reader& cloud, const std::set<std::string>& list_ids,
                                          const std::set<std::string>& group_ids) {
  auto parts = map_to_vector(list_ids, [&](const std::string& id) {
    return cloud.get({oci::api_name::core, {"securityLists", id}}, decode_security_list);
  });
  for (const auto& id : group_ids)
    parts.push_back(cloud.list(
        {oci::api_name::core, {"networkSecurityGroups", id, "securityRules"}}, decode_flow));
  std::vector<oci::flow> all;
  for (const auto& each : parts) {
    if (!each)
      return each;
    append(all, *each);
  }
  return all;
}

result<std::set<std::string>> read_groups_of(oci_reader& cloud, const subnet& home,
                                             const std::string& address) {
  // Many Pods share an interface, so one list of the subnet's addresses saves most calls.
  const auto all =
      cloud.list({oci::api_name::core, {"privateIps"}, {{"subnetId", home.id}, {"limit", "1000"}}},
                 decode_address_and_vnic);
  if (!all)
    return all.error();
  const auto* const found = find_by(*all, address, &std::pair<std::string, std::string>::first);
  if (found == nullptr || found->second.empty())
    return failure{fault::not_found, "no interface has that address"};
  return cloud.get(
      {oci::api_name::core, {"vnics", found->second}},
      +[](json::view vnic) { return vnic["nsgIds"].text_set(); });
}

} // namespace troupe::doctor
