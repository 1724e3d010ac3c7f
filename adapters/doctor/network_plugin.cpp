#include "adapters/doctor/network_plugin.hpp"

#include "adapters/doctor/findings.hpp"

namespace troupe::doctor {
namespace {

enum class network_plugin : std::uint8_t { unknown, vcn_native, flannel };

network_plugin plugin_of(json::view node) {
  const auto label = node["metadata"]["labels"]["oci.oraclecloud.com/vcn-native-ip-cni"].text();
  if (label == "false" || node["metadata"]["annotations"]["flannel.alpha.coreos.com/backend-type"])
    return network_plugin::flannel;
  return label == "true" ? network_plugin::vcn_native : network_plugin::unknown;
}

} // namespace

report check_network_plugin(kubernetes_reader& api, const std::vector<site>& sites) {
  findings found{"network-plugin"};
  const auto to_pods = filtered(sites, [](const site& each) {
    return each.rejection.empty() && !each.settings.traffic.uses_node_ports();
  });
  if (to_pods.empty())
    return found.or_pass("no config has backendMode Pod, so any plugin will do");
  // A cluster has one plugin, so a few Nodes will do.
  const auto nodes = api.get({"api", "v1", "nodes"}, {{"limit", "20"}});
  const auto plugins =
      nodes ? map_to_set(nodes->root()["items"].items(), plugin_of) : std::set<network_plugin>{};
  if (!nodes)
    found.skip("the Nodes", nodes.error());
  else if (plugins.contains(network_plugin::flannel))
    found.fail(fmt::format("the cluster uses flannel, so no load balancer can reach a Pod, yet "
                           "backendMode is Pod for {}",
                           join(map_to_vector(to_pods, &site::name), ", ")),
               "Set backendMode: NodePort and fallback: true in the config, "
               "fallback.serviceType=NodePort in the chart, and "
               "type: NodePort on the Services that OCI sends to.");
  else if (!plugins.contains(network_plugin::vcn_native))
    found.add(verdict::skip,
              "the Nodes bear the marks of neither VCN-native networking nor flannel",
              "backendMode Pod needs Pods with addresses in the VCN. If yours have none, set "
              "backendMode: NodePort.");
  return found.or_pass("Pods have addresses in the VCN, as backendMode Pod needs");
}

} // namespace troupe::doctor
