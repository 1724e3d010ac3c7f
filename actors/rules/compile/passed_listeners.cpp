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

/// Nothing that a client sends to it gets past the proxy, which has no UDP port, and takes no HTTP
/// request for a PROXY header.
void add_probe_listener(oci::configuration& wanted, int port, int probe_port, const names& naming) {
  const auto name = naming.probe_listener(port);
  wanted.listeners[name] = {
      .name = name,
      .port = probe_port,
      .default_backend_set = naming.probe_set(port),
      .protocol = std::string{naming.is_for_network() ? oci::udp_protocol : oci::http_protocol}};
}

void add_passing_listener(oci::configuration& wanted, int port, const placement& placed,
                          const names& naming) {
  const auto name = naming.for_listener({port});
  const auto standard = oci::idle_timeouts::defaults_for(
      naming.is_for_network() ? balancer::network : balancer::load_balancer, oci::tcp_protocol);
  wanted.listeners[name] = {.name = name,
                            .port = port,
                            .default_backend_set = naming.proxy_set(port),
                            .protocol = std::string{oci::tcp_protocol},
                            .idle = placed.oci_listeners.at({port}).idle.less(standard),
                            .proxy_protocol = 2};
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
    add_stream_set(wanted, naming.proxy_set(port), naming);
    if (placed.is_passed(port)) {
      add_passing_listener(wanted, port, placed, naming);
    } else if (each.probe_port > 0) {
      add_stream_set(wanted, naming.probe_set(port), naming);
      add_probe_listener(wanted, port, each.probe_port, naming);
    } else if (placed.is_preparing(port)) {
      add_probe(wanted, port, naming);
    }
  }
}

oci::backend_set& add_stream_set(oci::configuration& wanted, const std::string& name,
                                 const names& naming) {
  auto& set = wanted.backend_sets[name] = {name};
  if (naming.is_for_network())
    set.policy = "FIVE_TUPLE";
  return set;
}

std::map<int, proxy_path> paths_of_passed_ports(const placement& placed,
                                                const backend_supply& supply, const names& naming) {
  std::map<int, proxy_path> paths;
  for (const auto& [port, each] : placed.pass_throughs)
    if (supply.proxy && !supply.nodes && each.has_set && each.is_open
        && each.wanted.target_port > 0)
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
    report.keys.insert(each.keys.begin(), each.keys.end());
  }
}

} // namespace troupe::rules
