#include "actors/rules/compile/passed_listeners.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/digest.hpp"

namespace troupe::rules {
namespace {

/// The rule has a route's kind of name, so that it waits for its set as a route's rules do.
void add_probe(oci::configuration& wanted, int port, const names& naming) {
  const auto set = naming.proxy_set(port);
  const auto condition = probe_condition(set);
  wanted.policies.at(naming.for_port(port))
      .rules.push_back({rule_name({"Port", {"", set}}, 0), print(condition), set, cost(condition)});
}

oci::idle_timeouts longest_idle_timeout(const placement& placed, int port) {
  oci::idle_timeouts longest;
  for (const auto& [point, each] : placed.oci_listeners)
    if (point.port == port)
      longest.connections = std::max(longest.connections, idle_seconds_of(each));
  return longest.less(oci::idle_timeouts::defaults_for(balancer::load_balancer, oci::tcp_protocol));
}

void replace_listeners(oci::configuration& wanted, int port, const placement& placed,
                       const names& naming) {
  const auto is_on_port = [&](const auto& each) { return naming.is_on_port(each.first, port); };
  std::erase_if(wanted.listeners, is_on_port);
  std::erase_if(wanted.rule_sets, is_on_port);
  std::erase_if(wanted.policies, is_on_port);
  const auto name = naming.for_port(port);
  wanted.listeners[name] = {.name = name,
                            .port = port,
                            .default_backend_set = naming.proxy_set(port),
                            .protocol = std::string{oci::tcp_protocol},
                            .idle = longest_idle_timeout(placed, port),
                            .proxy_protocol = 2};
}

void drop_parts_of_no_listener(oci::configuration& wanted, const placement& placed) {
  std::set<std::string> used;
  for (const auto& [name, listener] : wanted.listeners) {
    used.insert(listener.hostnames.begin(), listener.hostnames.end());
    if (listener.tls)
      used.insert(listener.tls->certificate_name);
  }
  std::erase_if(wanted.hostnames, [&](const auto& each) { return !used.contains(each.first); });
  std::erase_if(wanted.certificates, [&](const auto& each) {
    return placed.certificates.contains(each.first) && !used.contains(each.first);
  });
}

/// Spread over the range, so that a port that one load balancer has let go is seldom another's
/// next.
int preferred_target_port(const std::string& load_balancer_id, int port) {
  const auto hex = digest_of_mark(fmt::format("{} {}", load_balancer_id, port));
  return first_target_port + (std::stoi(hex.substr(0, 7), nullptr, 16) % target_port_count);
}

} // namespace

void pass_ports_through(oci::configuration& wanted, const placement& placed, const names& naming) {
  for (const auto& [port, each] : placed.pass_throughs) {
    if (!each.has_set)
      continue;
    wanted.backend_sets[naming.proxy_set(port)] = {naming.proxy_set(port)};
    if (placed.is_passed(port))
      replace_listeners(wanted, port, placed, naming);
    else if (placed.is_preparing(port)
             && placed.oci_listeners.at({port}).protocol != oci::grpc_protocol)
      add_probe(wanted, port, naming);
  }
  drop_parts_of_no_listener(wanted, placed);
}

std::map<int, proxy_path> paths_of_passed_ports(const placement& placed,
                                                const backend_supply& supply, const names& naming) {
  std::map<int, proxy_path> paths;
  for (const auto& [port, each] : placed.pass_throughs)
    if (supply.proxy && !supply.nodes && each.has_set && each.wanted.target_port > 0)
      paths[port] = {naming.proxy_set(port),
                     {supply.proxy->target.service, each.wanted.target_port}};
  return paths;
}

void add_passed_ports(grant_report& report, const placement& placed,
                      const std::string& load_balancer_id) {
  for (const auto& [port, each] : placed.pass_throughs) {
    if (placed.is_at(pass_through::step::leaving, port))
      continue;
    auto& wanted = report.grant.passed[port] = each.wanted;
    if (wanted.target_port == 0)
      wanted.target_port = preferred_target_port(load_balancer_id, port);
    for (const auto& [hostname, name] : wanted.certificates)
      if (const auto& bundle = placed.certificates.at(name); !bundle.chain.empty())
        report.keys[name] = {bundle.chain, bundle.private_key};
  }
}

} // namespace troupe::rules
