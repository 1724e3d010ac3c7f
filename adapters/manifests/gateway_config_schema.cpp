// Follows helm/templates/gatewayconfig-crd.yaml.

#include "adapters/manifests/common_schemas.hpp"
#include "adapters/manifests/kinds.hpp"

namespace troupe::manifests {
namespace {

void check_adoption(const field& spec) {
  for (const auto* name :
       {"compartmentId", "subnetIds", "isPrivate", "reservedIpIds", "freeformTags", "definedTags"})
    if (spec["loadBalancerId"] && spec[name])
      spec[name].refuse("describes a new load balancer, so it cannot go with loadBalancerId");
}

void check_bandwidth(const field& spec) {
  const auto least = spec["minimumBandwidthInMbps"];
  if (const auto most = spec["maximumBandwidthInMbps"]; most && least.integer() > most.integer())
    least.refuse("must not exceed maximumBandwidthInMbps");
}

schema limits() {
  std::vector<member> members;
  for (const auto* name : {"listeners", "backendSets", "backends", "hostnames",
                           "conditionsPerPolicy", "ruleSetRules", "rulesPerRuleSet"})
    members.push_back({name, integer(1, 10'000)});
  return record(std::move(members));
}

} // namespace

schema gateway_config_schema() {
  const auto ocid =
      text(0, 255) & matching("^ocid1\\.[A-Za-z0-9._-]+$", "an OCID, which starts with \"ocid1.\"");
  const auto spec = record({
      {"loadBalancerId", ocid},
      {"compartmentId", ocid},
      {"subnetIds", list_of(ocid, 1, 2)},
      {"isPrivate", boolean()},
      {"minimumBandwidthInMbps", integer(10, 8000)},
      {"maximumBandwidthInMbps", integer(10, 8000)},
      {"networkSecurityGroupIds", list_of(ocid, 0, 5)},
      {"reservedIpIds", list_of(ocid, 0, 2)},
      {"freeformTags", map_of(text())},
      {"definedTags", map_of(map_of(text()))},
      {"deletionPolicy", one_of({"Delete", "Retain"})},
      {"allowOverrides", boolean()},
      {"backendMode", one_of({"Pod", "NodePort"})},
      {"fallback", boolean()},
      {"placement", one_of({"Auto", "Direct", "Proxy"})},
      {"limits", limits()},
      {"idleTimeoutSeconds", map_of(integer(1, 7200), 64)},
  });
  return object_with(dns_name(), {required("spec", spec & check_adoption & check_bandwidth),
                                  {"status", open_record({{"conditions", conditions()}})}});
}

} // namespace troupe::manifests
