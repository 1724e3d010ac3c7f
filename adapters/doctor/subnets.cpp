#include "adapters/doctor/subnets.hpp"

#include "actors/rules/resolve/settings.hpp"
#include "adapters/doctor/findings.hpp"
#include "adapters/doctor/vcn.hpp"

namespace troupe::doctor {
namespace {

void note_unread(findings& found, const tenancy& in, const std::string& what, const failure& why) {
  note_unseen(
      found, in, what, why, some_subnets(in),
      "Check the OCID, and the region. If both are right, add this statement for its compartment:\n"
          + statement_for({iam_verb::use, "virtual-network-family", "NETWORK_COMPARTMENT_OCID"},
                          in.who));
}

void check_suits(findings& found, const subnet& chosen, const site& place, const location& at) {
  const auto named = fmt::format("subnet {} of {}", chosen.name, place.name);
  const bool is_network = place.settings.type == balancer::network;
  if (chosen.state != "AVAILABLE")
    found.fail(named + " is " + chosen.state, "Name another subnet in subnetIds.");
  if (chosen.is_private && !at.is_private)
    found.fail(named + " is private, so it cannot hold a public load balancer",
               "Name a public subnet in subnetIds, or set isPrivate: true.");
  if (!chosen.is_regional && !at.is_private && !is_network && at.subnet_ids.size() == 1
      && !at.existing)
    found.fail(named + " lies in one availability domain, and a public load balancer needs two",
               "Name a regional subnet in subnetIds, or add one from another availability domain.");
  if (place.settings.has_ipv6 == true && !is_network && !chosen.has_ipv6)
    found.fail(named + " has no IPv6 prefix",
               "Add one to the subnet, or take ipv6 out of the config.");
}

void check_groups(findings& found, const tenancy& in, const site& place,
                  std::set<std::string> ids) {
  ids.merge(rules::edge_settings_of(place.settings).backend_group_ids);
  for (const auto& id : ids)
    if (const auto rules = read_rules(in.cloud, {}, {id}); !rules)
      note_unread(found, in, "security group " + id, rules.error());
}

} // namespace

report check_subnets(const tenancy& in) {
  findings found{"subnets"};
  std::set<std::string> names;
  for (const auto& place : in.sites) {
    const auto at = location_of(in.cloud, place);
    std::set<std::string> vcn_ids;
    for (const auto& id : at.subnet_ids) {
      const auto chosen = read_subnet(in.cloud, id);
      if (!chosen) {
        note_unread(found, in, "subnet " + id, chosen.error());
        continue;
      }
      check_suits(found, *chosen, place, at);
      names.insert(fmt::format("{} ({})", chosen->name, to_string(chosen->blocks)));
      vcn_ids.insert(chosen->vcn_id);
    }
    if (vcn_ids.size() > 1)
      found.fail("the subnets of " + place.name + " are in different VCNs",
                 "Name subnets of the cluster's VCN in subnetIds.");
    check_groups(found, in, place, at.group_ids);
  }
  return found.or_pass(names.empty() ? "no config names one" : "found " + join(names, ", "));
}

} // namespace troupe::doctor
