// Kubernetes' own kinds. Fields that Troupe does not read are checked only for their types.

#include "adapters/manifests/common_schemas.hpp"
#include "adapters/manifests/kinds.hpp"
#include "adapters/yaml/pattern.hpp"

#include <sys/socket.h>

namespace troupe::manifests {
namespace {

schema transport() {
  return one_of({"TCP", "UDP", "SCTP"});
}

void check_target_port(const field& target) {
  static const auto name = unless_empty(
      text(1, 15) & dns_label() & matching("[a-z]", "a number without quotes, or a port's name"));
  static const auto number = integer(0, 65535);
  (target.is(node::shape::string) ? name : number)(target);
}

void check_port_names(const field& list) {
  const auto ports = list.items();
  for (const auto& each : ports)
    if (ports.size() > 1 && each["name"].text().empty())
      each["name"].reject("is required when there is more than one port");
}

std::string port_binding_of(const field& port) {
  const auto protocol = port["protocol"].text();
  return port["port"].text() + (protocol.empty() ? "TCP" : protocol);
}

schema service_ports() {
  const auto each = record({{"name", unless_empty(dns_label())},
                            required("port", port()),
                            {"protocol", unless_empty(transport())},
                            {"appProtocol", text(1)},
                            {"targetPort", check_target_port},
                            {"nodePort", integer(0, 65535)}});
  return list_of(each) & check_port_names & unique_by("name")
         & unique("port and protocol", port_binding_of);
}

void check_service_type(const field& spec) {
  if (spec["type"].text() == "ExternalName") {
    if (spec["externalName"].text().empty())
      spec["externalName"].reject("is required for type ExternalName");
  } else if (spec["ports"].size() == 0 && spec["clusterIP"].text() != "None") {
    spec["ports"].reject("is required, unless the Service is headless or an ExternalName");
  }
}

void check_addresses(const field& slice) {
  static const yaml::pattern special{"^(0\\.0\\.0\\.0$|127\\.|169\\.254\\.|224\\.0\\.0\\.)"};
  const auto type = slice["addressType"].text();
  if (type == "FQDN")
    return;
  for (const auto& endpoint : slice["endpoints"].items())
    for (const auto& address : endpoint["addresses"].items()) {
      if (!is_ip_address(address.text(), type == "IPv4" ? AF_INET : AF_INET6))
        address.reject("must be an " + type + " address, not " + quote(address.text()));
      if (special.matches(address.text()))
        address.reject("must not be unspecified, loopback or link-local");
    }
}

} // namespace

schema config_map_schema() {
  // People keep passwords in these too.
  const auto data = map_of(private_text()) & with_keys(is_data_key, data_key_meaning);
  return object_with(dns_name(), {{"data", data}, {"binaryData", data}, {"immutable", boolean()}});
}

schema namespace_schema() {
  return object_with(dns_label(), {{"spec", record({{"finalizers", list_of(text())}})},
                                   {"status", open_record()}});
}

schema node_schema() {
  const auto state = open_record({{"type", text()}, {"status", text()}});
  const auto address = open_record({{"type", text()}, {"address", text()}});
  const auto status =
      open_record({{"conditions", list_of(state)}, {"addresses", list_of(address)}});
  return object_with(dns_name(), {{"spec", open_record()}, {"status", status}});
}

schema service_schema() {
  const auto spec = record({
      {"type", unless_empty(one_of({"ClusterIP", "NodePort", "LoadBalancer", "ExternalName"}))},
      {"ports", service_ports()},
      {"selector", labels()},
      {"externalName", text()},
      {"clusterIP", text()},
      {"clusterIPs", list_of(text())},
      {"externalIPs", list_of(text())},
      {"ipFamilies", list_of(text())},
      {"ipFamilyPolicy", text()},
      {"externalTrafficPolicy", text()},
      {"internalTrafficPolicy", text()},
      {"trafficDistribution", text()},
      {"sessionAffinity", text()},
      {"sessionAffinityConfig", open_record()},
      {"publishNotReadyAddresses", boolean()},
      {"healthCheckNodePort", integer()},
      {"allocateLoadBalancerNodePorts", boolean()},
      {"loadBalancerClass", text()},
      {"loadBalancerIP", text()},
      {"loadBalancerSourceRanges", list_of(text())},
  });
  return object_with(dns_label() & matching("^[a-z]", "a name that starts with a letter"),
                     {required("spec", spec & check_service_type), {"status", open_record()}});
}

schema endpoint_slice_schema() {
  const auto endpoint = record({
      required("addresses", list_of(text(), 1, 100)),
      {"conditions",
       record({{"ready", boolean()}, {"serving", boolean()}, {"terminating", boolean()}})},
      {"hostname", text()},
      {"nodeName", text()},
      {"zone", text()},
      {"targetRef", open_record()},
      {"hints", open_record()},
      {"deprecatedTopology", map_of(text())},
  });
  const auto slice_port = record({{"name", unless_empty(dns_label())},
                                  {"port", integer()},
                                  {"protocol", transport()},
                                  {"appProtocol", text(1)}});
  return object_with(dns_name(), {required("addressType", one_of({"IPv4", "IPv6", "FQDN"})),
                                  {"endpoints", list_of(endpoint, 0, 1000)},
                                  {"ports", list_of(slice_port) & unique_by("name")}})
         & check_addresses;
}

} // namespace troupe::manifests
