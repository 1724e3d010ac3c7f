#include "actors/rules/endpoints.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

port_key key_of(const service::port& port) {
  return {port.number, port.protocol == "UDP"};
}

/// The slices follow a renamed port a moment after the Service does.
bool lags_behind(const endpoint_slice& slice, const service& subject) {
  return std::ranges::any_of(slice.ports, [&](const auto& port) {
    return std::ranges::count(subject.ports, port.first, &service::port::name) == 0;
  });
}

std::map<port_key, std::set<oci::backend>>
ready_endpoints(const service& subject, const std::vector<shared<endpoint_slice>>& slices) {
  const bool slices_lag =
      std::ranges::any_of(slices, [&](const auto& slice) { return lags_behind(*slice, subject); });
  std::map<port_key, std::set<oci::backend>> ready;
  for (const auto& port : subject.ports) {
    if (port.protocol == "SCTP")
      continue;
    std::set<oci::backend> backends;
    bool is_named = false;
    for (const auto& slice : slices) {
      const auto target = slice->ports.find(port.name);
      is_named = is_named || target != slice->ports.end();
      if (!slice->is_ipv4 || target == slice->ports.end())
        continue;
      for (const auto& endpoint : slice->endpoints)
        if (endpoint.is_ready)
          backends.insert({endpoint.address, target->second});
    }
    if (is_named || !slices_lag)
      ready[key_of(port)] = std::move(backends);
  }
  return ready;
}

std::set<std::string> nodes_with_endpoints(const std::vector<shared<endpoint_slice>>& slices) {
  std::set<std::string> names;
  for (const auto& slice : slices)
    for (const auto& endpoint : slice->endpoints)
      if (endpoint.is_ready)
        names.insert(endpoint.node_name);
  return names;
}

std::optional<destinations> through_nodes(const service_report& report, port_key port,
                                          const node_addresses& nodes) {
  const auto name = to_string(report.meta.key);
  const auto node_port = report.node_ports.find(port);
  if (node_port == report.node_ports.end())
    return destinations{{},
                        fmt::format("Service {} has no nodePort for port {}, which backendMode "
                                    "NodePort needs",
                                    name, port.number)};
  // That every node is unready is more likely the control plane's trouble than the nodes'.
  if (nodes.empty())
    return std::nullopt;
  destinations found{
      {}, fmt::format("no ready node that may take traffic has a pod of Service {}", name)};
  for (const auto& [node, address] : nodes)
    if (!report.serving_nodes || report.serving_nodes->contains(node))
      found.backends.insert({address, node_port->second});
  return found;
}

} // namespace

service_report report_on(const service& subject,
                         const std::vector<shared<endpoint_slice>>& slices) {
  service_report report;
  report.meta.key = subject.meta.key;
  report.ready = ready_endpoints(subject, slices);
  for (const auto& port : subject.ports)
    if (port.protocol != "SCTP" && port.node_port != 0)
      report.node_ports[key_of(port)] = port.node_port;
  if (subject.keeps_traffic_on_node)
    report.serving_nodes = nodes_with_endpoints(slices);
  return report;
}

node_addresses usable_nodes(const std::vector<shared<cluster_node>>& nodes) {
  node_addresses usable;
  for (const auto& node : nodes)
    if (node->is_ready && !node->is_excluded && !node->meta.deleting && !node->address.empty())
      usable[node->meta.key.name] = node->address;
  return usable;
}

std::optional<destinations> destinations_of(const service_port& target,
                                            const backend_supply& supply) {
  const auto found = supply.services.find(target.service);
  if (found == supply.services.end() || !found->second->ready.contains(target.key()))
    return std::nullopt;
  const auto& report = *found->second;
  const auto& pods = report.ready.at(target.key());
  if (pods.empty())
    return destinations{{},
                        fmt::format("Service {} has no ready IPv4 endpoint for port {}",
                                    to_string(target.service), target.port)};
  return supply.nodes ? through_nodes(report, target.key(), *supply.nodes) : destinations{pods};
}

} // namespace troupe::rules
