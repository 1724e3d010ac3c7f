#include "actors/rules/compile/proxy_set.hpp"

#include "actors/rules/compile/passed_listeners.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/place/proxy_readiness.hpp"
#include "actors/rules/resolve/route_size.hpp"
#include "actors/rules/resolve/tls_options.hpp"
#include "actors/rules/status/reasons.hpp"
#include "actors/rules/table/proxy_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace troupe::rules {
namespace {

template <class Child>
bool are_as_wanted(const oci::by_name<Child>& wanted, const oci::by_name<Child>& observed) {
  return std::ranges::all_of(wanted,
                             [&](const auto& each) { return is_as_wanted(each.second, observed); });
}

bool needs_proxy_no_more(const oci::configuration& wanted, const oci::configuration& observed) {
  return are_as_wanted(wanted.policies, observed.policies)
         && are_as_wanted(wanted.listeners, observed.listeners)
         && are_as_wanted(wanted.rule_sets, observed.rule_sets);
}

/// While the proxy's pods change to a new authority, each in its own time, OCI trusts the old too.
oci::certificate bundle_for(const proxy_supply& proxy, const oci::configuration& observed,
                            const names& naming) {
  oci::certificate bundle{.name = naming.authority_bundle(proxy.authority),
                          .authorities = proxy.authority};
  if (!proxy.is_changing_certificate || !has_proxy_set(observed, naming))
    return bundle;
  const auto held = observed.certificates.find(
      observed.backend_sets.at(naming.default_set()).tls->certificate_name);
  if (held == observed.certificates.end() || held->first == bundle.name)
    return bundle;
  bundle.name = naming.rollover_bundle(proxy.authority);
  bundle.authorities += held->second.authorities;
  return bundle;
}

void keep_bundles(oci::configuration& wanted, const std::set<std::string>& names,
                  const oci::configuration& observed) {
  for (const auto& name : names)
    if (observed.certificates.contains(name))
      wanted.certificates[name] = {name};
}

/// By the name that it would have on the load balancer itself.
std::string bundle_trusted_by(const oci::tls_settings& tls, const backend_supply& supply,
                              const names& naming) {
  auto current = naming.authority_bundle(supply.proxy->authority);
  if (tls.authority_ids.contains(oci::name_in_service(current)))
    return current;
  return tls.authority_ids.empty() ? tls.certificate_name : *tls.authority_ids.begin();
}

/// Returns the settings that use it. While the authority is not known, those that OCI has stand.
std::optional<oci::tls_settings> add_authority(oci::configuration& wanted,
                                               const backend_supply& supply,
                                               const oci::configuration& observed,
                                               const names& naming) {
  auto tls = find_or_empty(observed.backend_sets, naming.default_set()).tls;
  if (supply.proxy && !supply.proxy->authority.empty()) {
    const auto bundle = bundle_for(*supply.proxy, observed, naming);
    wanted.certificates[bundle.name] = bundle;
    // What a bundle in the Certificates service holds is not read, so that stays beside the new
    // one.
    const auto earlier = tls && supply.proxy->is_changing_certificate
                             ? filtered(tls->authority_ids, oci::is_in_service)
                             : std::set<std::string>{};
    keep_bundles(wanted, earlier, observed);
    return oci::tls_settings{.certificate_name = bundle.name,
                             .versions = default_tls_versions,
                             .cipher_suite = default_cipher_suite(default_tls_versions),
                             .verify_depth = 1,
                             .authority_ids = earlier};
  }
  if (tls)
    keep_bundles(wanted, tls->certificate_names(), observed);
  return tls;
}

bool can_take_over(const placement& placed, const backend_supply& supply,
                   const oci::configuration& observed, const names& naming) {
  const auto pods = destinations_of(supply.proxy->target, supply);
  const proxy_readiness readiness{observed, placed, supply, naming};
  return pods && !pods->backends.empty() && placed.why_proxy_is_off.empty()
         && std::ranges::all_of(placed.routes, [&](const auto& each) {
              return !is_for_proxy(each.second) || readiness.can_take(each.second);
            });
}

bool has_use_for_proxy(const placement& placed) {
  return placed.listener_marks || !placed.pass_throughs.empty();
}

std::map<std::string, int> marks_to_believe(const placement& placed) {
  const auto ports = placed.tables | std::views::keys;
  return placed.listener_marks ? placed.listener_marks->to_believe({ports.begin(), ports.end()})
                               : std::map<std::string, int>{};
}

void add_gateway(grant_report& report, const gateway_intent& intent, const names& naming) {
  report.grant.gateways.insert(intent.source.uid);
  if (const auto& ranges = intent.traffic.source_ranges)
    report.grant.source_ranges[intent.source.uid] = *ranges;
  const auto& shown = intent.client_certificate;
  if (!shown)
    return;
  const auto& name = report.grant.client_certificates[intent.source.uid] =
      naming.client_certificate(*shown);
  if (shown->keys)
    report.keys[name] = *shown->keys;
}

std::set<int> verifying_ports_in(const oci::configuration& observed) {
  std::set<int> ports;
  for (const auto& [name, listener] : observed.listeners)
    ports.insert(listener.port);
  for (const auto& [name, listener] : observed.listeners)
    if (!listener.tls || listener.tls->verify_depth == 0)
      ports.erase(listener.port);
  return ports;
}

/// A node stays for as long as any pod is on it, so only those that are to go are waited for.
std::set<std::string> addresses_in_use(const comparison& state, const std::set<int>& passed_ports,
                                       const backend_supply& supply) {
  const auto& naming = state.ours.naming;
  std::set sets{naming.default_set()};
  for (const int port : passed_ports)
    sets.insert(naming.proxy_set(port));
  std::set<std::string> addresses;
  for (const auto& set : sets)
    for (const auto& each : active_backends(backends_in(state.observed, set)))
      if (!supply.nodes || !has_endpoint(backends_in(state.wanted, set), each))
        addresses.insert(each.address);
  return addresses;
}

} // namespace

bool add_proxy_to_default_set(oci::configuration& wanted, const placement& placed,
                              const backend_supply& supply, const oci::configuration& observed,
                              const names& naming) {
  if (placed.stage == fallback_stage::turning_on && refusal_of_proxy(observed, supply, naming)) {
    // The next try would only make it again.
    if (!wanted.listeners.empty())
      keep_bundles(wanted, {naming.authority_bundle(supply.proxy->authority)}, observed);
    return false;
  }
  const auto set = wanted.backend_sets.find(naming.default_set());
  if (set == wanted.backend_sets.end() || !placed.listener_marks
      || (placed.stage == fallback_stage::turning_off && needs_proxy_no_more(wanted, observed)))
    return false;
  const auto tls = add_authority(wanted, supply, observed, naming);
  const bool is_safe = placed.listener_marks->are_on_all_requests(observed, naming);
  if (placed.stage == fallback_stage::turning_on) {
    if (!has_proxy_set(observed, naming)
        && !(is_safe && can_take_over(placed, supply, observed, naming)))
      return false;
    set->second.health = tls ? trial_check : oci::health_check{};
  }
  set->second.tls = tls;
  // If someone takes a header away, putting it back is as quick as emptying the set.
  return tls && supply.proxy && (is_safe || !backends_in(observed, set->first).empty());
}

void bypass_empty_sets(oci::configuration& wanted, const names& naming) {
  for (auto& [name, policy] : wanted.policies)
    for (auto& rule : policy.rules)
      if (backends_in(wanted, rule.backend_set).empty())
        rule.backend_set = naming.default_set();
}

generations receipts_to_await(const placement& placed) {
  if (!has_use_for_proxy(placed))
    return {};
  auto wanted = placed.policy_receipts;
  for (const auto& [digest, port] : marks_to_believe(placed))
    if (placed.tables.contains(port))
      wanted[digest] = 1;
  for (const auto& [port, each] : placed.pass_throughs)
    if (each.granted.target_port > 0)
      wanted[digest_of(port, each.granted)] = 1;
  for (const auto& [key, route] : placed.routes) {
    if (!is_for_proxy(route))
      continue;
    wanted.insert(route.policy_receipts.begin(), route.policy_receipts.end());
    wanted[route.report->source.uid] = route.report->source.generation;
    wanted.insert(route.parents.begin(), route.parents.end());
    for (const auto& name : route.client_certificates)
      if (!name.empty())
        wanted[name] = 1;
  }
  return wanted;
}

proxy_demand demand_of(const placement& placed, copy_on_write<generations> receipts,
                       const backend_supply& supply) {
  proxy_demand demand;
  if (!has_use_for_proxy(placed))
    return demand;
  demand.wanted = std::move(receipts);
  for (const auto& port : placed.proxy_ports | std::views::keys)
    if (reach_of(port, supply) != health_state::healthy)
      demand.unproven[port] = pods_of(port, supply).value_or(destinations{}).backends;
  return demand;
}

grant_report grant_for(const comparison& state, const placement& placed,
                       const std::vector<gateway_input>& serving, const backend_supply& supply,
                       bool has_successor) {
  grant_report report;
  const auto& naming = state.ours.naming;
  if (has_proxy_set(state.observed, naming))
    report.trusted_bundle = bundle_trusted_by(
        *state.observed.backend_sets.at(naming.default_set()).tls, supply, naming);
  report.is_partial = !state.ours.frozen_ports.empty();
  if (!has_use_for_proxy(placed) || serving.empty())
    return report;
  for (const auto& each : serving)
    add_gateway(report, *each.intent, naming);
  report.grant.sources = supply.proxy->sources;
  report.grant.marks = marks_to_believe(placed);
  report.grant.verifying_ports = verifying_ports_in(state.observed);
  report.grant.ports_with_host_rules =
      ports_with_host_rules(oci_listeners_in(state.observed, naming));
  // Only the stored grant knows the last good certificates, so it must have been read.
  if (supply.proxy->passed)
    add_passed_ports(report, placed, serving.front().intent->load_balancer_id);
  for (const auto& [port, target_port] : passed_ports_in(state.observed, naming)) {
    report.ports_still_passed.insert(port);
    // OCI sends no marked request there until it has taken the port back, and then it checks
    // clients.
    const auto& passed = find_or_empty(placed.pass_throughs, port);
    if ((placed.is_at(pass_through::step::leaving, port) ? passed.granted : passed.wanted)
            .verifies_clients())
      report.grant.verifying_ports.insert(port);
  }
  if (has_successor)
    report.grant.addresses_in_use = addresses_in_use(state, report.ports_still_passed, supply);
  report.has_unchecked_mark = !report.trusted_bundle.empty() && placed.listener_marks
                              && placed.listener_marks->has_format_1();
  return report;
}

std::string describe_split(const placed_route& route) {
  if (route.proxied_rules.empty())
    return {};
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < route.report->rules.size(); ++index) {
    const auto proxied = route.proxied_rules.find(index);
    const auto& rule = route.report->rules[index];
    std::string fate =
        rule.matches.empty() || is_refused_for_size(rule) ? "dropped" : "served by OCI";
    if (proxied != route.proxied_rules.end())
      fate = fmt::format("served by the fallback proxy ({})", describe(*proxied->second));
    parts.push_back(fmt::format("spec.rules[{}] is {}", index, fate));
  }
  return join(parts, "; ");
}

} // namespace troupe::rules
