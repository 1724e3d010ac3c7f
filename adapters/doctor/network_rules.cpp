#include "adapters/doctor/network_rules.hpp"

#include "actors/rules/resolve/settings.hpp"
#include "adapters/doctor/backend_paths.hpp"
#include "adapters/doctor/security_rules.hpp"

namespace troupe::doctor {
namespace {

const address_blocks private_blocks =
    parse_blocks({"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"});

/// A class does not say which ports its Gateways will open, so it is given the usual ones.
std::set<port_key> listener_ports_of(const site& place, const location& at) {
  if (!place.subject)
    return place.settings.type == balancer::network ? std::set<port_key>{}
                                                    : std::set<port_key>{80, 443};
  auto ports = map_to_set(place.subject->listeners, [](const listener& each) {
    return port_key{each.port, each.point().is_udp};
  });
  // ListenerSets add ports of their own.
  if (at.existing && place.subject->status.attached_listener_sets > 0)
    for (const auto& [name, each] : at.existing->config.listeners)
      ports.emplace(each.port, each.protocol == oci::udp_protocol);
  return ports;
}

std::string client_remedy(const balancer_interface& to, const std::set<port_key>& ports) {
  return fmt::format("Add this rule to a security list of subnet {}, or to a security group of the "
                     "load balancer:\ningress from {}, any source port, to {}",
                     to.home.name, to.at.is_private ? "YOUR_CLIENTS_CIDR" : "0.0.0.0/0",
                     describe_ports(ports));
}

void check_client_paths(findings& found, const balancer_interface& to) {
  const auto& place = to.place;
  if (!place.is_programmed() && rules::edge_settings_of(place.settings).has_rules())
    return;
  std::set<port_key> closed;
  std::set<port_key> only_private;
  const auto ports = listener_ports_of(place, to.at);
  for (const auto& port : ports) {
    const auto sources = sources_admitted(to.rules, port);
    if (sources.empty())
      closed.insert(port);
    else if (!to.at.is_private
             && is_within(parse_blocks({sources.begin(), sources.end()}), private_blocks))
      only_private.insert(port);
  }
  if (!closed.empty() && (place.subject || closed == ports))
    found.add(
        place.subject ? verdict::fail : verdict::warn,
        fmt::format("no rule lets clients reach {} on {}", place.name, describe_ports(closed)),
        client_remedy(to, closed));
  if (!only_private.empty() && place.subject)
    found.warn(fmt::format("{} is public, but only private addresses may reach it on {}",
                           place.name, describe_ports(only_private)),
               client_remedy(to, only_private));
}

} // namespace

report check_network_rules(const tenancy& in) {
  findings found{"network-rules"};
  std::set<std::string> addresses;
  for (const auto& place : in.sites) {
    // A class's Gateways say more than it can.
    const auto at = is_class_in_use(place, in.sites) ? location{} : location_of(in.cloud, place);
    for (const auto& id : at.subnet_ids) {
      const auto home = read_subnet(in.cloud, id);
      const auto rules =
          home ? read_rules(in.cloud, home->security_list_ids, at.group_ids) : home.error();
      if (!rules) {
        found.skip("the rules of subnet " + id, rules.error());
        continue;
      }
      const balancer_interface each{place, at, *home, *rules};
      check_client_paths(found, each);
      addresses.merge(check_backend_paths(found, in, each));
    }
  }
  return found.or_pass(
      fmt::format("no rule is missing for clients, or for the {} that load balancers send to",
                  counted(addresses.size(), "address")));
}

} // namespace troupe::doctor
