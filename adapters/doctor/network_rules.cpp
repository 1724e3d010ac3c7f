#include "adapters/doctor/network_rules.hpp"

#include "actors/rules/edge/demand.hpp"
#include "actors/rules/resolve/settings.hpp"
#include "adapters/doctor/findings.hpp"
#include "adapters/doctor/security_rules.hpp"
#include "adapters/doctor/vcn.hpp"
#include "messages/boards/fleet_report.hpp"
#include "messages/kinds/endpoint_slice.hpp"
#include "messages/kinds/node.hpp"
#include "messages/kinds/service.hpp"

namespace troupe::doctor {
namespace {

/// The ports that a load balancer connects to, by the backend's address.
using backend_ports = std::map<std::string, std::set<port_key>>;

const address_blocks private_blocks =
    parse_blocks({"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"});

void add_proxy_pods(backend_ports& into, const tenancy& in) {
  for (const auto& slice : all_of<endpoint_slice>(in.objects))
    if (object_key{slice->meta.key.ns, slice->service_name} == in.proxy
        && slice->ports.contains(proxy_traffic_port))
      for (const auto& each : slice->endpoints)
        if (each.is_ready && slice->is_ipv4)
          into[each.address].insert(slice->ports.at(proxy_traffic_port));
}

void add_proxy_node_ports(backend_ports& into, const tenancy& in) {
  const auto found = find_or_empty(find_or_empty(in.objects, &service::type), *in.proxy);
  const auto* const port = found ? find_by(static_cast<const service&>(*found).ports,
                                           proxy_traffic_port, &service::port::name)
                                 : nullptr;
  for (const auto& each : all_of<cluster_node>(in.objects))
    if (port != nullptr && port->node_port != 0 && each->is_ready && !each->is_excluded
        && !each->address.empty())
      into[each->address].insert(port->node_port);
}

/// The proxy is added whether or not OCI has it yet, since that is what a first Gateway needs.
backend_ports backend_ports_of(const tenancy& in, const site& place, const location& at) {
  backend_ports all;
  const auto& traffic = place.settings.traffic;
  if (in.proxy && traffic.wants_fallback() && place.settings.type != balancer::network)
    (traffic.uses_node_ports() ? add_proxy_node_ports : add_proxy_pods)(all, in);
  if (!at.existing)
    return all;
  for (const auto& [name, set] : at.existing->config.backend_sets)
    for (const auto& each : set.backends)
      if (!each.drain && !each.offline)
        all[each.address].merge(rules::ports_into(each, set, at.existing->config));
  return all;
}

/// Checks the traffic of one load balancer through one of its subnets.
class path_checker {
public:
  path_checker(const tenancy& in, findings& found, const site& place, const location& at,
               subnet home, std::vector<oci::flow> rules)
      : in_(in),
        found_(found),
        site_(place),
        at_(at),
        home_(std::move(home)),
        rules_(std::move(rules)),
        kept_(place.is_programmed() ? edge_settings{} : rules::edge_settings_of(place.settings)) {}

  void check_clients() {
    if (kept_.has_rules())
      return;
    std::set<port_key> closed;
    std::set<port_key> only_private;
    const auto ports = listener_ports();
    for (const auto& port : ports) {
      const auto sources = sources_admitted(rules_, port);
      const auto blocks = parse_blocks({sources.begin(), sources.end()});
      if (sources.empty())
        closed.insert(port);
      else if (!at_.is_private && is_within(blocks, private_blocks))
        only_private.insert(port);
    }
    // A class does not say which ports its Gateways will open.
    if (!closed.empty() && (site_.subject || closed.size() == ports.size()))
      found_.add(
          site_.subject ? verdict::fail : verdict::warn,
          fmt::format("no rule lets clients reach {} on {}", site_.name, describe_ports(closed)),
          client_remedy(closed));
    if (!only_private.empty() && site_.subject)
      found_.warn(fmt::format("{} is public, but only private addresses may reach it on {}",
                              site_.name, describe_ports(only_private)),
                  client_remedy(only_private));
  }

  void check_backends(const backend_ports& backends) {
    for (const auto& [address, ports] : backends)
      if (const auto checked = check_backend(address, ports); !checked)
        found_.skip("the rules around the backends", checked.error());
    for (const auto& [where, ports] : blocked_) {
      const auto& [name, blocks, is_egress] = where;
      found_.fail(
          fmt::format("no {} rule lets {} reach its backends in subnet {} on {}",
                      is_egress ? "egress" : "ingress", site_.name, name, describe_ports(ports)),
          fmt::format("Set backendNetworkSecurityGroupIds to have Troupe keep such rules. Or add "
                      "this one to a security list "
                      "of subnet {}, or to a security group of the {}:\n{} {}, {}",
                      is_egress ? home_.name : name, is_egress ? "load balancer" : "backends",
                      is_egress ? "egress to" : "ingress from",
                      is_egress ? blocks : to_string(home_.blocks), describe_ports(ports)));
    }
  }

private:
  struct blocked_path {
    std::string subnet_name;
    std::string subnet_blocks;
    bool is_egress = false;

    auto operator<=>(const blocked_path&) const = default;
  };

  std::set<port_key> listener_ports() const {
    if (!site_.subject)
      return site_.settings.type == balancer::network ? std::set<port_key>{}
                                                      : std::set<port_key>{80, 443};
    auto ports = map_to_set(site_.subject->listeners, [](const listener& each) {
      return port_key{each.port, each.point().is_udp};
    });
    // ListenerSets add ports of their own.
    if (at_.existing && site_.subject->status.attached_listener_sets > 0)
      for (const auto& [name, each] : at_.existing->config.listeners)
        ports.emplace(each.port, each.protocol == oci::udp_protocol);
    return ports;
  }

  std::string client_remedy(const std::set<port_key>& ports) const {
    return fmt::format("Add this rule to a security list of subnet {}, or to a security group of "
                       "the load balancer:\ningress from {}, {}",
                       home_.name, at_.is_private ? "YOUR_CLIENTS_CIDR" : "0.0.0.0/0",
                       describe_ports(ports));
  }

  result<subnet> subnet_holding(const address_blocks& address) const {
    const auto all = read_neighbours(in_.cloud, home_);
    if (!all)
      return all.error();
    for (const auto& each : *all)
      if (is_within(address, each.blocks))
        return each;
    return failure{fault::not_found,
                   fmt::format("some are in no subnet that shares a VCN and a compartment with {}",
                               home_.name)};
  }

  result<done> check_backend(const std::string& address, const std::set<port_key>& ports) {
    network_peer backend{parse_blocks({address})};
    const auto there = subnet_holding(backend.blocks);
    auto its_rules = there ? read_rules(in_.cloud, there->security_list_ids, {}) : there.error();
    if (!its_rules)
      return its_rules.error();
    const network_peer source{home_.blocks, at_.group_ids};
    const auto may_leave = [&](port_key port) { return admits(rules_, true, backend, port); };
    const auto may_enter = [&](port_key port) { return admits(*its_rules, false, source, port); };
    if (std::ranges::all_of(ports, may_leave) && std::ranges::all_of(ports, may_enter))
      return done{};

    // Its groups take further calls, so they are read only where the lists are not enough.
    const auto groups = read_groups_of(in_.cloud, *there, address);
    its_rules = groups ? read_rules(in_.cloud, there->security_list_ids, *groups) : groups.error();
    if (!its_rules)
      return its_rules.error();
    backend.group_ids = *groups;
    if (std::ranges::any_of(*groups,
                            [&](const auto& id) { return kept_.backend_group_ids.contains(id); }))
      return done{};
    for (const auto& port : ports)
      for (const bool is_egress : {true, false})
        if (!(is_egress ? may_leave(port) : may_enter(port)))
          blocked_[{there->name, to_string(there->blocks), is_egress}].insert(port);
    return done{};
  }

  const tenancy& in_;
  findings& found_;
  const site& site_;
  const location& at_;
  subnet home_;
  /// Those of the load balancer's subnet and groups.
  std::vector<oci::flow> rules_;
  /// The rules that Troupe has yet to add, or may have.
  edge_settings kept_;
  std::map<blocked_path, std::set<port_key>> blocked_;
};

/// A class's Gateways say more than it can.
bool is_stood_for(const site& place, const std::vector<site>& all) {
  return !place.subject && std::ranges::any_of(all, [&](const site& each) {
    return each.subject && each.class_name == place.class_name;
  });
}

} // namespace

report check_network_rules(const tenancy& in) {
  findings found{"network-rules"};
  std::set<std::string> addresses;
  for (const auto& place : in.sites) {
    const auto at = is_stood_for(place, in.sites) ? location{} : location_of(in.cloud, place);
    for (const auto& id : at.subnet_ids) {
      const auto home = read_subnet(in.cloud, id);
      const auto rules =
          home ? read_rules(in.cloud, home->security_list_ids, at.group_ids) : home.error();
      if (!rules) {
        found.skip("the rules of subnet " + id, rules.error(),
                   "Mend what the subnets and iam checks report, and run doctor again.");
        continue;
      }
      path_checker checker{in, found, place, at, *home, *rules};
      checker.check_clients();
      const auto backends = backend_ports_of(in, place, at);
      checker.check_backends(backends);
      addresses.merge(map_to_set(backends, &backend_ports::value_type::first));
    }
  }
  return found.or_pass(
      fmt::format("no rule is missing for clients, or for the {} that load balancers send to",
                  counted(addresses.size(), "address")));
}

} // namespace troupe::doctor
