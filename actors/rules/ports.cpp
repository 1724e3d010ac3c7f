#include "actors/rules/ports.hpp"

#include "actors/rules/hostnames.hpp"
#include "actors/rules/tls_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace troupe::rules {
namespace {

/// What it costs to keep a listener's hosts from the routes of a wider one.
constexpr std::size_t conditions_per_hostname = 2;

rejection unavailable(std::string why) {
  return {"PortUnavailable", std::move(why)};
}

port_plan first_on_port(const termination* ending) {
  if (ending == nullptr)
    return {.protocol = std::string{oci::http_protocol}};
  return {.is_secure = true,
          .protocol = ending->protocol,
          .versions = ending->versions.empty() ? usual_tls_versions : ending->versions,
          .client_authorities = ending->client_authorities};
}

/// What the listener would have to change to share the port.
std::optional<std::string> disagreement(const port_plan& plan, const termination* ending) {
  if (plan.is_secure != (ending != nullptr))
    return "protocol";
  if (ending == nullptr)
    return std::nullopt;
  if (ending->client_authorities != plan.client_authorities)
    return "client certificate validation";
  if (!ending->protocol.empty() && ending->protocol != plan.protocol)
    return "option " + protocol_option;
  if (!ending->versions.empty() && ending->versions != plan.versions)
    return fmt::format("TLS versions ({})", fmt::join(plan.versions, ", "));
  return std::nullopt;
}

/// A Gateway never takes a request that an older one's listener would get.
std::optional<rejection> conflict_with(const port_plan& plan, const served_listener& newcomer) {
  const auto& door = *newcomer.door;
  for (const auto& [gateway, senior] : plan.listeners)
    if (gateway != newcomer.gateway && covers(senior->hostname, door.hostname))
      return rejection{"HostnameConflict",
                       fmt::format("port {} of the load balancer belongs to the older Gateway {}{}",
                                   door.port, to_string(gateway->intent->gateway_key),
                                   senior->hostname.empty() ? "" : " for " + senior->hostname)};
  if (const auto what = disagreement(plan, newcomer.ending()))
    return rejection{"ProtocolConflict",
                     fmt::format("OCI needs the listeners on port {} to have the same {} as the "
                                 "first of them, which Gateway {} has",
                                 door.port, *what,
                                 to_string(plan.listeners.front().gateway->intent->gateway_key))};
  return std::nullopt;
}

std::set<std::string> hostnames_with_settings(int port, const port_plan& plan,
                                              const rules_by_host& rules) {
  std::set<std::string> hostnames{""};
  for (const auto& [point, tls] : plan.tls)
    hostnames.insert(point.hostname);
  for (const auto& [point, each] : rules)
    if (point.port == port)
      hostnames.insert(point.hostname);
  return hostnames;
}

} // namespace

bool port_plan::suits_http2() const {
  return std::ranges::all_of(
      tls, [](const auto& entry) { return rules::suits_http2(entry.second.cipher_suite); });
}

front_map fronts_for(const port_plans& ports, const rules_by_host& rules) {
  front_map fronts;
  for (const auto& [port, plan] : ports) {
    for (const auto& hostname : widest_first(hostnames_with_settings(port, plan, rules))) {
      const listen_point point{port, hostname};
      front needed{plan.protocol};
      if (const auto* tls = most_specific(plan.tls, point))
        needed.tls = *tls;
      if (const auto* own_rules = most_specific(rules, point))
        needed.rules = *own_rules;
      if (const auto* wide = most_specific(fronts, point); wide == nullptr || *wide != needed)
        fronts[point] = std::move(needed);
    }
  }
  return fronts;
}

std::optional<std::string> limit_passed_by(const front_map& fronts, const occupancy& held,
                                           const oci::limits& limits) {
  std::set<std::string> hostnames;
  std::size_t rules = 0;
  for (const auto& [point, each] : fronts) {
    if (each.rules.size() > limits.rules_per_rule_set)
      return fmt::format("{} rules in a rule set", limits.rules_per_rule_set);
    rules += each.rules.size();
    if (!point.hostname.empty())
      hostnames.insert(point.hostname);
  }
  if (held.fixed_listeners + fronts.size() > limits.listeners)
    return fmt::format("{} listeners", limits.listeners);
  if (!hostnames.empty() && held.fixed_hostnames + hostnames.size() > limits.hostnames)
    return fmt::format("{} hostnames", limits.hostnames);
  if (rules > 0 && held.fixed_rules + rules > limits.rule_set_rules)
    return fmt::format("{} rules in all rule sets", limits.rule_set_rules);
  return std::nullopt;
}

std::optional<rejection> port_allocator::admit(const served_listener& newcomer) {
  const auto port = newcomer.door->port;
  const bool is_first = !ports_.contains(port);
  if (auto refusal = is_first ? why_not_port(port) : conflict_with(ports_.at(port), newcomer))
    return refusal;

  const auto before = is_first ? first_on_port(newcomer.ending()) : ports_.at(port);
  auto& plan = ports_[port] = before;
  plan.listeners.push_back(newcomer);
  choose_certificates(plan, port);
  auto refusal = why_no_room(port);
  if (refusal && is_first)
    ports_.erase(port);
  else if (refusal)
    plan = before;
  return refusal;
}

std::optional<rejection> port_allocator::why_not_port(int port) const {
  if (const auto taken = held_.taken_ports.find(port); taken != held_.taken_ports.end())
    return unavailable(
        fmt::format("port {} is in use by the load balancer's listener {}", port, taken->second));
  if (!held_.fixed_sets.contains(naming_.default_set())
      && held_.fixed_sets.size() >= limits_.backend_sets)
    return unavailable(fmt::format(
        "the load balancer is at OCI's limit of {} backend sets, and a listener needs one",
        limits_.backend_sets));
  return std::nullopt;
}

/// For the listener that was added last.
std::optional<rejection> port_allocator::why_no_room(int port) const {
  const auto& plan = ports_.at(port);
  if (plan.is_secure && !plan.tls.contains(plan.listeners.back().door->point()))
    return rejection{"InvalidCertificateRef", "it has no certificate to present"};
  if (plan.is_secure && !plan.protocol.empty() && !plan.suits_http2())
    return unavailable(fmt::format("an OCI {} listener needs TLS 1.2 or later, and a cipher suite "
                                   "whose name starts with oci-default-http2",
                                   plan.protocol));
  auto limit = limit_passed_by(fronts_for(ports_, {}), held_, limits_);
  if ((plan.listeners.size() - 1) * conditions_per_hostname >= limits_.conditions_per_policy)
    limit = fmt::format("{} conditions per routing policy", limits_.conditions_per_policy);
  if (limit)
    return unavailable("the load balancer is at OCI's limit of " + *limit);
  return std::nullopt;
}

void port_allocator::choose_certificates(port_plan& plan, int port) const {
  if (!plan.is_secure)
    return;
  plan.tls.clear();
  plan.certificates.clear();
  std::map<listen_point, const listener*> owners;
  for (const auto& each : plan.listeners)
    owners[each.door->point()] = each.door;

  for (const auto& each : plan.listeners) {
    const auto& ending = *each.ending();
    if (!present(plan, each.door->point(), ending, ending.certificates.front()))
      continue;
    for (const auto& further : ending.certificates | std::views::drop(1)) {
      // A Secret that is of no use tells no hostnames, so it keeps those that it has in OCI.
      std::vector<listen_point> points{{port, further.hostname}};
      const auto stem = naming_.certificate_stem(further.secret_key, plan.client_authorities);
      for (const auto& [point, held] : held_.fronts)
        if (!further.keys && held.tls && stem_of(held.tls->certificate_name) == stem)
          points.push_back(point);
      for (const auto& point : points)
        if (const auto* owner = most_specific(owners, point);
            owner != nullptr && *owner == each.door && !plan.tls.contains(point))
          present(plan, point, ending, further);
    }
  }
  // Without this OCI would give other hosts to some listener with a hostname, rule set and all.
  if (const auto first = plan.tls.find(plan.listeners.front().door->point());
      first != plan.tls.end())
    plan.tls.try_emplace({port, ""}, first->second);
}

/// Returns whether there is a certificate to present.
bool port_allocator::present(port_plan& plan, const listen_point& where, const termination& ending,
                             const host_certificate& offered) const {
  oci::tls_settings tls{.certificate_id = offered.id,
                        .versions = plan.versions,
                        .cipher_suite = ending.cipher_suite.empty()
                                            ? usual_cipher_suite(plan.versions)
                                            : ending.cipher_suite,
                        .verify_depth = plan.client_authorities.empty() ? 0 : usual_verify_depth};
  if (offered.id.empty()) {
    const auto stem = naming_.certificate_stem(offered.secret_key, plan.client_authorities);
    const auto& keys = offered.keys;
    auto bundle = keys ? oci::certificate{certificate_name(stem, keys->chain), keys->chain,
                                          keys->private_key, plan.client_authorities}
                       : oci::certificate{held_certificate(stem)};
    if (bundle.name.empty())
      return false;
    tls.certificate_name = bundle.name;
    plan.certificates[tls.certificate_name] = std::move(bundle);
  }
  plan.tls[where] = std::move(tls);
  return true;
}

/// Empty if OCI presents none from that Secret.
std::string port_allocator::held_certificate(const std::string& stem) const {
  for (const auto& [point, held] : held_.fronts)
    if (held.tls && stem_of(held.tls->certificate_name) == stem)
      return held.tls->certificate_name;
  return {};
}

} // namespace troupe::rules
