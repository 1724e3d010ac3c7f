#include "adapters/oci/edge_wire.hpp"

namespace troupe::oci {
namespace {

constexpr std::string_view group_peer = "NETWORK_SECURITY_GROUP";

json::value encode_security_rule(const security_rule& rule) {
  const auto& [is_egress, peer, is_peer_a_group, protocol, ports] = rule.admits;
  const std::string end = is_egress ? "destination" : "source";
  const auto range = json::object{}.add("min", ports.first).add("max", ports.last);
  return json::object{}
      .add("direction", is_egress ? "EGRESS" : "INGRESS")
      .add("protocol", protocol)
      .add(end, peer)
      .add(end + "Type", is_peer_a_group ? group_peer : "CIDR_BLOCK")
      .add(protocol == udp_number ? "udpOptions" : "tcpOptions",
           json::object{}.add("destinationPortRange", range))
      .add("description", rule.description);
}

json::object fields_to_create(const edge_resource& resource) {
  return json::object{}.add("displayName", resource.name).add("freeformTags", resource.tags);
}

api_call resource_call(write::verb action, std::vector<std::string> collection,
                       const edge_resource& resource, const json::object& to_create,
                       const json::object& to_update) {
  if (action == write::verb::create)
    return {"POST", std::move(collection), to_create.str()};
  collection.push_back(resource.id);
  return action == write::verb::update ? api_call{"PUT", std::move(collection), to_update.str()}
                                       : api_call{"DELETE", std::move(collection), {}};
}

api_call call_for(write::verb action, const security_group& group) {
  return resource_call(
      action, {"networkSecurityGroups"}, group,
      fields_to_create(group).add("compartmentId", group.place).add("vcnId", group.vcn_id), {});
}

api_call call_for(write::verb action, const group_rules& some) {
  const bool adds = action == write::verb::create;
  const auto body =
      adds ? json::object{}.add("securityRules", json::array(some.rules, encode_security_rule))
           : json::object{}.add("securityRuleIds",
                                json::array(some.rules, std::mem_fn(&security_rule::id)));
  return {"POST",
          {"networkSecurityGroups", some.id, "actions",
           adds ? "addSecurityRules" : "removeSecurityRules"},
          body.str()};
}

api_call call_for(write::verb action, const firewall& wall) {
  return resource_call(action, {"webAppFirewalls"}, wall,
                       fields_to_create(wall)
                           .add("backendType", "LOAD_BALANCER")
                           .add("compartmentId", wall.place)
                           .add("loadBalancerId", wall.load_balancer_id)
                           .add("webAppFirewallPolicyId", wall.policy_id),
                       json::object{}.add("webAppFirewallPolicyId", wall.policy_id));
}

api_call call_for(write::verb action, const service_log& log) {
  const auto source = json::object{}
                          .add("sourceType", "OCISERVICE")
                          .add("service", "loadbalancer")
                          .add("resource", log.load_balancer_id)
                          .add("category", log.category);
  return resource_call(action, {"logGroups", log.place, "logs"}, log,
                       fields_to_create(log)
                           .add("logType", "SERVICE")
                           .add("isEnabled", log.is_enabled)
                           .add("configuration", json::object{}.add("source", source)),
                       json::object{}.add("isEnabled", log.is_enabled));
}

edge_resource decode_resource(json::view source, std::string_view place) {
  return {source["id"].text(), source["displayName"].text(), source[place].text(),
          decode_lifecycle(source["lifecycleState"].text()), source["freeformTags"].text_map()};
}

} // namespace

api_call to_call(const edge_write& change) {
  return std::visit([&](const auto& part) { return call_for(change.action, part); }, change.part);
}

subnet decode_subnet(json::view source) {
  return {source["vcnId"].text(), source["securityListIds"].text_set()};
}

security_group decode_security_group(json::view source) {
  return {decode_resource(source, "compartmentId"), source["vcnId"].text()};
}

security_rule decode_security_rule(json::view source) {
  // A security list's rules have no direction.
  const bool is_egress =
      source["direction"] ? source["direction"].text() == "EGRESS" : !source["source"];
  const std::string end = is_egress ? "destination" : "source";
  const auto protocol = source["protocol"].text();
  const auto range =
      source[protocol == udp_number ? "udpOptions" : "tcpOptions"]["destinationPortRange"];
  const port_range all;
  // OCI may spell an IPv6 block in another way.
  const auto block = parse_block(source[end].text());
  return {{is_egress,
           block ? to_string(*block) : source[end].text(),
           source[end + "Type"].text() == group_peer,
           protocol,
           {range["min"].integer(all.first), range["max"].integer(all.last)}},
          source["description"].text(),
          source["id"].text()};
}

firewall decode_firewall(json::view source) {
  return {decode_resource(source, "compartmentId"), source["loadBalancerId"].text(),
          source["webAppFirewallPolicyId"].text()};
}

service_log decode_service_log(json::view source) {
  const auto origin = source["configuration"]["source"];
  return {decode_resource(source, "logGroupId"), origin["resource"].text(),
          origin["category"].text(), source["isEnabled"].boolean()};
}

} // namespace troupe::oci
