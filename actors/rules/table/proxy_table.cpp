#include "actors/rules/table/proxy_table.hpp"

#include "actors/rules/core/digest.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/resolve/termination.hpp"
#include "actors/rules/status/listener_status.hpp"
#include "actors/rules/status/route_status.hpp"
#include "actors/rules/table/bypasses.hpp"
#include "actors/rules/table/client_certificates.hpp"
#include "actors/rules/table/policies.hpp"
#include "actors/rules/table/rank.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace troupe::rules {
namespace {

/// A listener that demands clients' certificates waits until OCI or the proxy checks them.
bool is_vouched_for(const listener& listener, const gateway& parent,
                    const std::vector<listener_status>& statuses, const proxy_grant& grant) {
  const auto status = std::ranges::find(statuses, listener.name, &listener_status::name);
  return status != statuses.end() && is_usable(*status)
         && (!validates_clients(listener, parent) || grant.verifying_ports.contains(listener.port)
             || find_or_empty(grant.passed, listener.port).verifies_clients());
}

/// Whether an older listener keeps this one off its port, as `port_allocator` would find. Status
/// says so too, but only once the load balancer's actor has looked.
bool is_kept_out(const served_listener& newcomer, const std::vector<served_listener>& older_ones) {
  return std::ranges::any_of(older_ones, [&](const served_listener& older) {
    return (older.spec->protocol != newcomer.spec->protocol
            && !(older.spec->has_sni() && newcomer.spec->has_sni()))
           || (older.gateway != newcomer.gateway
               && covers(older.spec->hostname, newcomer.spec->hostname));
  });
}

proxy_entry entry_for_proxy(const table_entry& entry) {
  proxy_entry made{.hostname = entry.hostname,
                   .match = entry.match,
                   .could_bypass = entry.could_bypass,
                   .listener_hostname = entry.listener_hostname,
                   .could_bypass_by_host = entry.could_bypass_by_host};
  if (entry.route) {
    const auto& source = entry.route->source;
    made.rule = entry.rule().proxied;
    made.origin = {std::string{source.id.kind}, source.id.key, entry.rule_index, entry.rule().name};
    made.route_uid = source.uid;
    made.policies = policies_on(*entry.route, entry.rule_index);
  }
  if (entry.is_protected)
    made.protected_match = for_resolved_paths(made.match);
  if (entry.is_protected_by_policy)
    made.folded_match = for_folded_paths(made.match);
  return made;
}

/// A listener's wildcard spans any number of labels, and HAProxy's only one. So a certificate is
/// also given each of its own names that falls to its listener.
std::map<std::string, secret_text> certificates_by_name(const passed_port& passed,
                                                        const keyring& keys) {
  std::map<listen_point, std::string> owners;
  for (const auto& [hostname, name] : passed.certificates)
    owners[{0, hostname}] = hostname;
  std::map<std::string, secret_text> by_name;
  for (const auto& [hostname, name] : passed.certificates) {
    const auto& pair = keys.at(name);
    by_name[hostname] = joined_pem(pair);
    for (const auto& own : pair.dns_names)
      if (const auto* owner = most_specific(owners, {0, own});
          is_wildcard(hostname) && owner != nullptr && *owner == hostname)
        by_name[own] = joined_pem(pair);
  }
  return by_name;
}

/// Notes that the table has the entry's route.
void hold(proxy_table& table, const table_entry& entry) {
  if (!entry.route)
    return;
  const auto& route = *entry.route;
  if (table.holds.emplace(route.source.uid, route.source.generation).second) {
    table.services.merge(route.services_in_use());
    table.holds.merge(receipts_for(route.policies, route.source.uid));
  }
  if (const auto names = identity_headers_of(entry.policies);
      !names.empty() && entry.rule().proxied)
    for (const auto& each : entry.rule().proxied->backends)
      if (each.destination)
        table.identity_headers[each.destination->target].insert(names.begin(), names.end());
}

policy_list hold_policies(proxy_table& table, const served_listener& served) {
  auto policies = served.policies();
  table.services.merge(authorisers_of(policies));
  table.holds.merge(served.policy_receipts());
  return policies;
}

proxy_listener::mode mode_of(const listener& spec) {
  using enum proxy_listener::mode;
  if (spec.protocol == "TLS")
    return spec.tls.is_passthrough ? passthrough : terminate;
  return spec.is_http() ? http : tcp;
}

proxy_rule without_backend_tls(proxy_rule rule) {
  for (auto& each : rule.backends)
    if (each.destination)
      each.destination->tls.reset();
  return rule;
}

proxy_listener listener_for_proxy(const served_listener& served, proxy_table& table) {
  proxy_listener made{mode_of(*served.spec)};
  if (served.spec->is_http())
    return made;
  table.holds.insert(served.owner());
  made.policies = hold_policies(table, served);
  for (const auto& entry : rank_streams(served)) {
    auto& stream = made.streams.emplace_back(entry_for_proxy(entry));
    if (stream.rule && made.takes != proxy_listener::mode::terminate)
      stream.rule = without_backend_tls(*stream.rule);
    hold(table, entry);
  }
  return made;
}

/// A listener that ends TLS waits for a certificate, and holds up no other.
void pass_through(proxy_table& table, int port, const std::vector<served_listener>& listeners,
                  const passed_port& passed, const keyring& keys) {
  const auto can_be_served = [&](const served_listener& each) {
    return !each.spec->has_sni() || each.spec->tls.is_passthrough || !passed.certificates.empty();
  };
  if (!has_keys_for(passed, keys) || std::ranges::none_of(listeners, can_be_served))
    return;
  auto& served = table.ports[port];
  for (const auto& each : filtered(listeners, can_be_served))
    served.listeners[each.spec->hostname] = listener_for_proxy(each, table);
  served.target_port = passed.target_port;
  for (const auto& mark : passed_marks_that_meet(passed.target_port, client_check_of(passed)))
    served.marks.insert(digest_of_mark(mark));
  if (served.is_secure || served.has(proxy_listener::mode::terminate))
    served.certificates = certificates_by_name(passed, keys);
  served.client_authorities = passed.client_authorities;
  served.admits_any_client = passed.admits_any_client;
  table.holds[digest_of(port, passed)] = 1;
}

std::set<std::string> marks_on(int port, const proxy_grant& grant) {
  std::set<std::string> digests;
  for (const auto& [digest, its_port] : grant.marks)
    if (its_port == port)
      digests.insert(digest);
  return digests;
}

void add_http(proxy_table& table, int port, const std::vector<served_listener>& listeners,
              const proxy_grant& grant) {
  const auto digests = marks_on(port, grant);
  if (listeners.empty() || (digests.empty() && !grant.passed.contains(port)))
    return;
  for (const auto& digest : digests)
    table.holds[digest] = 1;
  // What comes through OCI must not get round a check that only the proxy's own port makes.
  const bool believes_oci =
      grant.verifying_ports.contains(port) || !find_or_empty(grant.passed, port).verifies_clients();
  auto& served = table.ports[port] = {.is_secure = listeners.front().spec->protocol == "HTTPS",
                                      .marks = believes_oci ? digests : std::set<std::string>{},
                                      .heeds_final_dot = grant.ports_with_host_rules.contains(port),
                                      .admits_any_client = listeners.front().admits_any_client()};
  for (const auto& each : listeners) {
    table.holds.insert(each.owner());
    served.policies[each.spec->hostname] = hold_policies(table, each);
  }
  if (std::ranges::all_of(served.policies | std::views::values, &policy_list::empty))
    served.policies.clear();
  auto ranked = rank(listeners, {.mixes_kinds = true, .has_proxy = true});
  mark_bypasses(ranked);
  served.entries.reserve(ranked.size());
  for (const auto& entry : ranked) {
    served.entries.push_back(entry_for_proxy(entry));
    hold(table, entry);
  }
}

void add_port(proxy_table& table, int port, const std::vector<served_listener>& listeners,
              const proxy_grant& grant, const keyring& keys) {
  add_http(table, port, filtered(listeners, [](const auto& each) { return each.spec->is_http(); }),
           grant);
  // Nor may the proxy's own port get round a check that OCI makes.
  // A PROXY header is believed by its source alone.
  if (const auto* const passed = find_or_null(grant.passed, port);
      passed != nullptr && !grant.sources.contains(any_source)
      && (!grant.verifying_ports.contains(port) || !passed->client_authorities.empty()))
    pass_through(table, port, listeners, *passed, keys);
}

} // namespace

gateway_intent intent_for_proxy(const gateway& subject,
                                const std::vector<shared<listener_set>>& sets,
                                const proxy_grant& grant) {
  gateway_intent intent;
  intent.source = source_of(gateway::type, subject.meta);
  if (const auto* const ranges = find_or_null(grant.source_ranges, subject.meta.uid))
    intent.traffic.source_ranges = *ranges;
  std::map<object_key, const listener_set*> owners;
  for (const auto& set : sets) {
    intent.listener_sets[set->meta.key] = set->meta.generation;
    owners[set->meta.key] = set.get();
  }
  for (const auto& [listener, verdict, tls_termination, has_served] :
       merge_listeners(subject, sets).listeners) {
    const auto& statuses =
        listener.set ? owners.at(*listener.set)->status.listeners : subject.status.listeners;
    if (verdict.rejected || listener.point().is_udp
        || !is_vouched_for(listener, subject, statuses, grant))
      continue;
    intent.listeners.push_back(listener);
    if (admits_any_client(listener, subject))
      intent.terminations[listener.point()].admits_any_client = true;
  }
  return intent;
}

std::vector<parent_ref> parents_for_proxy(const route& subject) {
  auto parents = subject.parents;
  for (const auto& entry : subject.status) {
    const auto* accepted = find_condition(entry.conditions, "Accepted");
    if (accepted == nullptr || accepted->reason != turned_away_reason)
      continue;
    // The parent's input barrier must still find the report, so it stays, with a port that none
    // has.
    auto nowhere = entry.parent;
    nowhere.port = 0;
    std::ranges::replace(parents, entry.parent, nowhere);
  }
  return parents;
}

std::string digest_of(int port, const passed_port& passed) {
  return digest_of_mark(fmt::format("{} {} {}{}{}", port, passed.target_port, passed.certificates,
                                    passed.client_authorities,
                                    passed.admits_any_client ? " or none" : ""));
}

bool has_keys_for(const passed_port& passed, const keyring& keys) {
  return std::ranges::all_of(passed.certificates,
                             [&](const auto& each) { return keys.contains(each.second); });
}

keyring keys_for(const proxy_grant& grant, const keyring& keys) {
  keyring named;
  for (const auto& name : grant.key_names())
    if (const auto* const pair = find_or_null(keys, name))
      named.emplace(name, *pair);
  return named;
}

proxy_table table_for(std::vector<gateway_input> gateways, const proxy_grant& grant,
                      const keyring& keys) {
  sort_gateways_by_age(gateways);
  share_latest_reports(gateways);
  std::map<int, std::vector<served_listener>> ports;
  for (const auto& gateway : gateways)
    for (const auto& listener : gateway.intent->listeners)
      if (auto& older_ones = ports[listener.port]; !is_kept_out({&gateway, &listener}, older_ones))
        older_ones.push_back({&gateway, &listener});
  proxy_table table;
  if (!grant.sources.empty())
    for (const auto& [port, listeners] : ports)
      add_port(table, port, listeners, grant, keys);
  for (const auto& [port, listeners] : ports)
    if (table.ports.contains(port))
      add_client_certificates(table, port, listeners, grant, keys);
  table.sources = grant.sources;
  return table;
}

void add_format_1_grant(proxy_grant& grant, const std::string& load_balancer_id,
                        const gateway& subject, const std::vector<shared<listener_set>>& sets) {
  grant.gateways.insert(subject.meta.uid);
  grant.sources = {any_source};
  const auto add = [&](const std::vector<listener>& listeners,
                       const std::vector<listener_status>& statuses) {
    for (const auto& listener : listeners) {
      grant.marks[digest_of_mark(format_1_mark(load_balancer_id, listener.port))] = listener.port;
      if (is_programmed(listener, statuses) && validates_clients(listener, subject))
        grant.verifying_ports.insert(listener.port);
    }
  };
  add(subject.listeners, subject.status.listeners);
  for (const auto& set : sets)
    add(set->listeners, set->status.listeners);
}

} // namespace troupe::rules
