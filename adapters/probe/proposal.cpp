#include "adapters/probe/proposal.hpp"

namespace troupe::probe {

std::vector<std::string> proposal_for(const probe_request& asked, const std::string& run_name,
                                      const inventory::by_run& abandoned) {
  const auto& settings = asked.settings;
  const auto* const reach = settings.is_private == true ? "private" : "public";
  std::vector<std::string> lines{
      fmt::format("The probe tries what Troupe assumes of OCI, where {} has its load balancers:",
                  asked.site_name),
      "  compartment " + *settings.compartment_id, "  subnet " + join(*settings.subnet_ids, ", ")};
  if (!abandoned.empty())
    lines.emplace_back("It first removes what an earlier probe left:");
  for (const auto& [name, owned] : abandoned)
    for (const auto& thing : describe(name, owned))
      lines.push_back("  - " + thing);
  append(
      lines,
      std::array{
          fmt::format("It creates these, each named {}, and removes them at the end:", run_name),
          fmt::format("  - a {0} load balancer of 10 Mbps, and a {0} network load balancer", reach),
          fmt::format("  - a Namespace with two Pods{} of {}, which are their only backends",
                      settings.traffic.uses_node_ports() ? " and NodePort Services" : "",
                      asked.image),
          fmt::format("  - a network security group that admits {} to their ports",
                      settings.traffic.source_ranges ? "your sourceRanges" : "anyone")});
  for (const auto& group : settings.security_group_ids.value_or(std::vector<std::string>{}))
    lines.push_back("  - the load balancers' membership of " + group);
  for (const auto& group : settings.backend_group_ids.value_or(std::vector<std::string>{}))
    lines.push_back("  - rules that admit the new group, in " + group);
  append(lines,
         std::array<std::string, 3>{
             "  - a certificate, which OCI keeps for a day or more as pending deletion",
             "It takes about 10 minutes, and meanwhile counts towards your tenancy's limits.",
             "It costs under US$0.02 at Oracle's list price: an hour of the load balancer. The "
             "rest is free."});
  return lines;
}

} // namespace troupe::probe
