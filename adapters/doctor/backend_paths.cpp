#include "adapters/doctor/backend_paths.hpp"

#include "actors/rules/edge/demand.hpp"
#include "actors/rules/resolve/settings.hpp"
#include "adapters/doctor/security_rules.hpp"
#include "messages/boards/fleet_report.hpp"
#include "messages/kinds/endpoint_slice.hpp"
#include "messages/kinds/node.hpp"
#include "messages/kinds/service.hpp"
#include "messages/proxy/passed_port.hpp"

namespace troupe::doctor {
namespace {

constexpr int last_target_port = first_target_port + target_port_count - 1;

/// The ports that a load balancer connects to, by the backend's address.
using backend_ports = std::map<std::string, std::set<port_key>>;

backend_ports proxy_pods_of(const tenancy& in) {
  backend_ports all;
  for (const auto& slice : all_of<endpoint_slice>(in.objects))
    if (object_key{slice->meta.key.ns, slice->service_name} == in.proxy
        && slice->ports.contains(proxy_traffic_port))
      for (const auto& each : slice->endpoints)
        if (each.is_ready && slice->is_ipv4)
          all[each.address].insert(slice->ports.at(proxy_traffic_port));
  return all;
}

backend_ports proxy_node_ports_of(findings& found, const tenancy& in, const site& place) {
  const auto its_service =
      find_or_empty(find_or_empty(in.objects, &service::type), in.proxy.value_or(object_key{}));
  const auto* const port = its_service ? find_by(static_cast<const service&>(*its_service).ports,
                                                 proxy_traffic_port, &service::port::name)
                                       : nullptr;
  if (port == nullptr || port->node_port == 0) {
    found.fail(
        place.name
            + " sends to the proxy through the nodes, but the proxy's Service has no node port",
        "Set fallback.serviceType=NodePort in the chart.");
    return {};
  }
  backend_ports all;
  for (const auto& each : all_of<cluster_node>(in.objects))
    if (each->is_ready && !each->is_excluded && !each->address.empty())
      all[each->address].insert(port->node_port);
  return all;
}

backend_ports backends_of(findings& found, const tenancy& in, const balancer_interface& from) {
  const auto& settings = from.place.settings;
  backend_ports all;
  if (in.proxy && settings.traffic.wants_fallback() && settings.type != balancer::network)
    all = settings.traffic.uses_node_ports() ? proxy_node_ports_of(found, in, from.place)
                                             : proxy_pods_of(in);
  if (const auto& existing = from.at.existing)
    for (const auto& [name, set] : existing->config.backend_sets)
      for (const auto& each : set.backends)
        if (!each.drain && !each.offline)
          all[each.address].merge(rules::ports_into(each, set, existing->config));
  return all;
}

/// A rule that is missing, at one end or the other.
struct missing_rule {
  std::string backend_subnet;
  std::string backend_blocks;
  bool is_egress = false;

  auto operator<=>(const missing_rule&) const = default;
};

using missing_rules = std::map<missing_rule, std::set<port_key>>;

class path_checker {
public:
  path_checker(findings& found, oci_reader& cloud, const balancer_interface& from)
      : found_(found),
        cloud_(cloud),
        from_(from),
        kept_(rules::edge_settings_of(from.place.settings)) {}

  void check_traffic(const backend_ports& backends) {
    // Troupe's own rules are in place by the time that a Gateway is Programmed.
    for (const auto& [rule, ports] : find_missing(backends, !from_.place.is_programmed()))
      report(verdict::fail, rule, from_.at.existing ? "its backends" : "the proxy",
             describe_ports(ports));
  }

  /// The proxy has a port of this range for each port that is passed through, now or later.
  void check_pass_through(backend_ports proxy_pods) {
    for (auto& [address, ports] : proxy_pods)
      ports = {first_target_port, last_target_port};
    const bool is_needed = from_.place.settings.traffic.ends_at_proxy();
    for (const auto& [rule, ports] : find_missing(proxy_pods, true))
      report(is_needed ? verdict::fail : verdict::warn, rule,
             "the proxy, for ports that are passed through,",
             fmt::format("TCP {}-{}", first_target_port, last_target_port));
  }

private:
  void report(verdict result, const missing_rule& rule, std::string_view target,
              const std::string& ports) {
    const auto& home = from_.home;
    const auto addition =
        rule.is_egress
            ? fmt::format("subnet {}, or to a security group of the load balancer:\negress to {}",
                          home.name, rule.backend_blocks)
            : fmt::format("subnet {}, or to a security group of the backends:\ningress from {}",
                          rule.backend_subnet, to_string(home.blocks));
    found_.add(result,
               fmt::format("no {} rule lets {} reach {} in subnet {} on {}",
                           rule.is_egress ? "egress" : "ingress", from_.place.name, target,
                           rule.backend_subnet, ports),
               fmt::format("Troupe keeps such rules if backendNetworkSecurityGroupIds names the "
                           "backends' group. Or add this one to a "
                           "security list of {}, any source port, to {}",
                           addition, ports));
  }

  missing_rules find_missing(const backend_ports& backends, bool counts_on_kept_rules) {
    missing_rules missing;
    const auto subnets =
        backends.empty() ? std::vector<subnet>{} : read_neighbours(cloud_, from_.home);
    if (!subnets) {
      found_.skip("the VCN's subnets", subnets.error());
      return missing;
    }
    for (const auto& [address, ports] : backends) {
      const auto there = std::ranges::find_if(*subnets, [&](const subnet& each) {
        return is_within(parse_blocks({address}), each.blocks);
      });
      if (there == subnets->end())
        warn_of_other_vcn();
      else if (const auto read = add_missing(missing, *there, address, ports, counts_on_kept_rules);
               !read)
        found_.skip("the rules of subnet " + there->name, read.error());
    }
    return missing;
  }

  void warn_of_other_vcn() {
    found_.warn(fmt::format("some backends of {} are in no subnet that shares a VCN and a "
                            "compartment with subnet {}, so their rules were not checked",
                            from_.place.name, from_.home.name),
                "Name a subnet of the cluster's VCN in subnetIds, unless the two VCNs are peered "
                "or only the compartments differ.");
  }

  result<done> add_missing(missing_rules& into, const subnet& there, const std::string& address,
                           const std::set<port_key>& ports, bool counts_on_kept_rules) {
    network_peer backend{parse_blocks({address})};
    auto its_rules = read_rules(cloud_, there.security_list_ids, {});
    if (!its_rules)
      return its_rules.error();
    const network_peer source{from_.home.blocks, from_.at.group_ids};
    const auto may_leave = [&](port_key port) { return admits(from_.rules, true, backend, port); };
    const auto may_enter = [&](port_key port) { return admits(*its_rules, false, source, port); };
    if (std::ranges::all_of(ports, may_leave) && std::ranges::all_of(ports, may_enter))
      return done{};

    // Its groups take further calls, so they are read only where the lists are not enough.
    const auto groups = read_groups_of(cloud_, there, address);
    its_rules = groups ? read_rules(cloud_, there.security_list_ids, *groups) : groups.error();
    if (!its_rules)
      return its_rules.error();
    backend.group_ids = *groups;
    if (counts_on_kept_rules && std::ranges::any_of(*groups, [&](const auto& id) {
          return kept_.backend_group_ids.contains(id);
        }))
      return done{};
    for (const auto& port : ports)
      for (const bool is_egress : {true, false})
        if (!(is_egress ? may_leave(port) : may_enter(port)))
          into[{there.name, to_string(there.blocks), is_egress}].insert(port);
    return done{};
  }

  findings& found_;
  oci_reader& cloud_;
  const balancer_interface& from_;
  edge_settings kept_;
};

} // namespace

std::set<std::string> check_backend_paths(findings& found, const tenancy& in,
                                          const balancer_interface& from) {
  const auto backends = backends_of(found, in, from);
  path_checker checker{found, in.cloud, from};
  checker.check_traffic(backends);
  if (from.place.settings.traffic.can_pass_through())
    checker.check_pass_through(proxy_pods_of(in));
  return map_to_set(backends, &backend_ports::value_type::first);
}

} // namespace troupe::doctor
