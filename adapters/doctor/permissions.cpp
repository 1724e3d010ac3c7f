#include "adapters/doctor/permissions.hpp"

#include "adapters/system/system.hpp"
#include "messages/base/collections.hpp"

namespace troupe::doctor {
namespace {

/// Each is words with spaces between. A resource's subresource follows a slash.
struct rbac_rule {
  std::string group;
  std::string resources;
  std::string verbs;
  std::string name;
};

using rbac_rules = std::vector<rbac_rule>;

const std::string gateway_api = "gateway.networking.k8s.io";
const std::string own_api = "oke-gateway-api.jenyay.io";
const std::string routes_and_tls =
    "httproutes grpcroutes tcproutes udproutes tlsroutes backendtlspolicies";

const rbac_rules cluster_rules{{"", "namespaces nodes", "list watch"},
                               {"apiextensions.k8s.io", "customresourcedefinitions", "list watch"},
                               {gateway_api, "gatewayclasses", "get list watch patch"},
                               {gateway_api, "gatewayclasses/status", "patch"}};

const rbac_rules gateway_rules{
    {"", "services", "list watch create update"},
    {"", "configmaps pods secrets", "get list watch"},
    {"", "pods/status", "patch"},
    {"discovery.k8s.io", "endpointslices", "list watch create update"},
    {gateway_api, "gateways", "get list watch patch"},
    {gateway_api, "listenersets " + routes_and_tls, "get list watch"},
    {gateway_api, "referencegrants", "list watch"},
    {gateway_api,
     "gateways/status listenersets/status httproutes/status grpcroutes/status tcproutes/status "
     "udproutes/status tlsroutes/status backendtlspolicies/status",
     "patch"},
    {own_api, "gatewayconfigs backendpolicies trafficpolicies", "get list watch"},
    {own_api, "gatewayconfigs/status backendpolicies/status trafficpolicies/status", "patch"}};

const rbac_rules takeover_cluster_rules{{"", "pods", "list watch"},
                                        {"apps", "deployments", "list watch"}};
const rbac_rules takeover_rules{
    {"oke-gateway-api.gemyago.github.io", "gateway-configs", "list watch"},
    {gateway_api, routes_and_tls, "patch"}};

const rbac_rules ec2_rules{{"compute.cloud.com", "ec2instances", "get list watch patch"},
                           {"compute.cloud.com", "ec2instances/status", "patch"}};

const rbac_rules event_rules{{"", "events", "create patch"}};

const rbac_rules proxy_cluster_rules{{"", "namespaces", "list watch"},
                                     {"apiextensions.k8s.io", "customresourcedefinitions", "list"},
                                     {gateway_api, "gatewayclasses", "list watch"}};

const rbac_rules proxy_rules{
    {"", "services", "list watch"},
    {"", "configmaps", "get list watch"},
    {"discovery.k8s.io", "endpointslices", "list watch"},
    {gateway_api, "gateways listenersets referencegrants", "list watch"},
    {gateway_api, "httproutes grpcroutes tcproutes tlsroutes backendtlspolicies", "get list watch"},
    {own_api, "backendpolicies trafficpolicies", "list watch"}};

class permission_list {
public:
  explicit permission_list(const config::settings& given) : given_(given) {}

  void in(const std::string& ns, const rbac_rules& rules) {
    for (const auto& rule : rules)
      for (auto resource : split(rule.resources, " ")) {
        if (!rule.group.empty())
          resource.insert(std::min(resource.find('/'), resource.size()), "." + rule.group);
        for (const auto& verb : split(rule.verbs, " "))
          all_.insert({ns, resource, rule.name, verb});
      }
  }

  void in_own_namespace(const rbac_rules& rules) { in(given_.lease_namespace, rules); }

  void in_served_namespaces(const rbac_rules& rules) {
    in(given_.namespaces.empty() ? "" : given_.lease_namespace, rules);
    for (const auto& ns : given_.namespaces)
      in(ns, rules);
  }

  const std::set<permission>& all() const { return all_; }

private:
  const config::settings& given_;
  std::set<permission> all_;
};

void add_gateway_permissions(permission_list& needed, const config::settings& given) {
  needed.in("", cluster_rules);
  needed.in_served_namespaces(gateway_rules);
  // Events about a GatewayClass, which has no namespace, go to `default`.
  if (!given.namespaces.empty())
    needed.in("default", event_rules);
  if (given.takes_over) {
    needed.in("", takeover_cluster_rules);
    needed.in_served_namespaces(takeover_rules);
  }
  if (given.has_fallback == true)
    needed.in_own_namespace({{"", "configmaps secrets", "create"},
                             {"", "configmaps secrets", "update", given.fallback_service},
                             {"", "secrets", "update", given.fallback_service + "-keys"}});
}

} // namespace

std::set<permission> controller_permissions(const config::settings& given) {
  const std::string coordination = "coordination.k8s.io";
  permission_list needed{given};
  needed.in_own_namespace({{coordination, "leases", "create"},
                           {coordination, "leases", "get list watch update", given.lease_name},
                           {coordination, "leases", "patch", given.lease_name + "-replicas"}});
  needed.in_served_namespaces(event_rules);
  if (given.enables_ec2)
    needed.in_served_namespaces(ec2_rules);
  if (given.enables_gateway != false)
    add_gateway_permissions(needed, given);
  return needed.all();
}

std::set<permission> proxy_permissions(const config::settings& given) {
  permission_list needed{given};
  needed.in("", proxy_cluster_rules);
  needed.in_served_namespaces(proxy_rules);
  needed.in_own_namespace({{"", "secrets", "get", given.fallback_service + "-keys"}});
  return needed.all();
}

} // namespace troupe::doctor
