#include "actors/rules/observed/supply.hpp"

#include <fmt/core.h>

namespace troupe::rules {
namespace {

std::optional<destinations> on_port(std::optional<destinations> pods, int port) {
  if (pods)
    for (auto* backends : {&pods->backends, &pods->leaving})
      *backends =
          map_to_set(*backends, [&](const auto& each) { return oci::backend{each.address, port}; });
  return pods;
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

/// The proxy believes what comes from a load balancer's subnets. An EndpointSlice can name any
/// address, and would let a client's own bytes pass for the load balancer's.
void leave_out_proxy(destinations& found, const backend_supply& supply) {
  const auto own = pods_of(supply.proxy->target, supply).value_or(destinations{});
  const auto is_the_proxy = [&](const oci::backend& each) {
    const auto is_at = [&](const oci::backend& pod) {
      return pod.address == each.address && (pod.port == each.port || is_target_port(each.port));
    };
    return std::ranges::any_of(own.backends, is_at) || std::ranges::any_of(own.leaving, is_at);
  };
  if (std::erase_if(found.backends, is_the_proxy) > 0 && found.backends.empty())
    found.why_none = "its endpoints are the fallback proxy's own pods, which no route may send to";
  std::erase_if(found.leaving, is_the_proxy);
}

} // namespace

const std::set<oci::backend>* ready_pods_of(const service_port& target,
                                            const backend_supply& supply) {
  const auto& report = find_or_empty(supply.services, target.service);
  return report ? find_or_null(report->ready, target.key()) : nullptr;
}

std::optional<destinations> pods_of(const service_port& target, const backend_supply& supply) {
  // The proxy's Service does not list the ports that it opens for those that are passed through.
  if (supply.proxy && target.service == supply.proxy->target.service
      && target != supply.proxy->target && is_target_port(target.port))
    return on_port(pods_of(supply.proxy->target, supply), target.port);
  const auto found = supply.services.find(target.service);
  if (found == supply.services.end() || !found->second->ready.contains(target.key()))
    return std::nullopt;
  const auto& report = *found->second;
  const auto& pods = report.ready.at(target.key());
  if (pods.empty())
    return destinations{{},
                        fmt::format("Service {} has no ready IPv4 endpoint for port {}",
                                    to_string(target.service), target.port)};
  return destinations{pods, {}, find_or_empty(report.leaving, target.key())};
}

std::optional<destinations> destinations_of(const service_port& target,
                                            const backend_supply& supply) {
  auto pods = pods_of(target, supply);
  if (pods && supply.proxy && target.service != supply.proxy->target.service)
    leave_out_proxy(*pods, supply);
  if (!pods || pods->backends.empty() || !supply.nodes)
    return pods;
  return through_nodes(*supply.services.at(target.service), target.key(), *supply.nodes);
}

duration stop_delay_of(const service_port& target, const backend_supply& supply) {
  const auto& report = find_or_empty(supply.services, target.service);
  return supply.nodes || !report ? no_stop : find_or(report->stop_delays, target.key(), no_stop);
}

} // namespace troupe::rules
