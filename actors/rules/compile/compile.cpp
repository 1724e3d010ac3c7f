#include "actors/rules/compile/compile.hpp"

#include "actors/rules/compile/passed_listeners.hpp"
#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/place/host_guards.hpp"
#include "actors/rules/resolve/settings.hpp"

namespace troupe::rules {
namespace {

void add_host_guards(std::vector<compiled_rule>& rules, const placement& placed, int port) {
  for (auto& [name, condition] : host_guards(find_or_empty(placed.guarded_hostnames, port), port,
                                             placed.stage == fallback_stage::on))
    rules.push_back({std::move(name), std::move(condition)});
}

bool leaves_namespace(const table_entry& entry) {
  const auto& group = entry.rule().backends;
  return group && std::ranges::any_of(group->members, [&](const auto& each) {
           return each.target.service.ns != entry.route->id().key.ns;
         });
}

/// Each name has a number of its own among those with its stem.
class rule_namer {
public:
  std::string next_for(const table_entry& entry) {
    if (!entry.route)
      return "end_of_listener_" + std::to_string(listener_ends_++);
    const auto* const suspension = entry.suspension();
    if (suspension != nullptr && suspension->is_guard)
      return guard_prefix_for(tag_of(entry.route->id())) + std::to_string(refusal_guards_++);
    if (suspension != nullptr && suspension->why.what == cause::takes_refused_requests)
      return suspension_prefix_for(tag_of(entry.route->id())) + std::to_string(suspensions_++);
    return rule_name(entry.route->id(), of_routes_[entry.route.get()]++, leaves_namespace(entry));
  }

private:
  std::size_t listener_ends_ = 0;
  std::size_t refusal_guards_ = 0;
  std::size_t suspensions_ = 0;
  std::map<const route_report*, std::size_t> of_routes_;
};

oci::routing_rule printed(const compiled_rule& rule, const std::string& default_set) {
  return {rule.name, print(rule.condition),
          rule.backend_set.empty() ? default_set : rule.backend_set, cost(rule.condition)};
}

/// Returns its name.
std::string add_default_set(oci::configuration& wanted, int port, const placement& placed,
                            const names& naming) {
  const auto& root = placed.oci_listeners.at({port, ""});
  wanted.backend_sets[naming.default_set()] = {naming.default_set()};
  if (root.protocol != oci::grpc_protocol || placed.stage == fallback_stage::on
      || placed.is_on_trial)
    return naming.default_set();
  // TLS needs some certificate, even on a set with no backends, and the listener's is at hand.
  oci::backend_set set{.name = naming.default_tls_set(port), .tls = root.tls};
  set.tls->verify_depth = 0;
  wanted.backend_sets[set.name] = set;
  return set.name;
}

void add_listener(oci::configuration& wanted, const listen_point& point, const oci_listener& needed,
                  const std::string& default_set, const string_map& hostname_names,
                  const names& naming) {
  const auto name = naming.for_listener(point);
  auto& listener = wanted.listeners[name] = {name, point.port, default_set,
                                             naming.for_port(point.port), needed.protocol};
  listener.tls = needed.tls;
  listener.idle = needed.idle;
  listener.rule_sets = needed.foreign_rule_sets;
  if (!point.hostname.empty()) {
    const auto& host = hostname_names.at(point.hostname);
    wanted.hostnames[host] = {host, point.hostname};
    listener.hostnames = {host};
  }
  if (needed.rules.size() > 0) {
    wanted.rule_sets[name] = {name, needed.rules};
    listener.rule_sets.insert(name);
  }
}

void add_policy_rule_sets(oci::configuration& wanted, const placement& placed,
                          const names& naming) {
  for (auto& [own_name, listener] : wanted.listeners) {
    const auto& rules = find_or_empty(placed.policies_on_oci, listener.port).rules;
    if (rules.size() == 0)
      continue;
    const auto name = naming.policy_rule_set(listener.port);
    wanted.rule_sets[name] = {name, rules};
    listener.rule_sets.insert(name);
  }
}

oci_listener marked(oci_listener needed, const placement& placed, int port) {
  if (placed.listener_marks)
    needed.rules.header_edits.insert(placed.listener_marks->wanted_on(port));
  return needed;
}

void add_stream_listener(oci::configuration& wanted, const listen_point& point,
                         const oci_listener& needed, const names& naming) {
  const auto name = naming.for_listener(point);
  wanted.listeners[name] = {.name = name,
                            .port = point.port,
                            .default_backend_set = needed.backend_set,
                            .protocol = needed.protocol,
                            .tls = needed.tls,
                            .idle = needed.idle,
                            .proxy_protocol = needed.proxy_protocol};
  auto& set = add_stream_set(wanted, needed.backend_set, naming);
  // OCI demands a health check, and none suits every UDP server. So unless the route names a port
  // to check, the check fails and the set serves regardless.
  set.fails_open = needed.protocol == oci::udp_protocol;
}

void add_backend_set(oci::configuration& wanted, const std::string& name,
                     const backend_group& group, const names& naming) {
  auto& set = wanted.backend_sets[name];
  set.name = name;
  set.health.port = group.health_check_port;
  set.fails_open = set.fails_open && group.health_check_port == 0;
  if (!group.tls)
    return;
  const auto bundle = naming.authority_bundle(group.tls->authorities);
  wanted.certificates[bundle] = {.name = bundle, .authorities = group.tls->authorities};
  set.tls = group.tls->settings;
  set.tls->certificate_name = bundle;
}

} // namespace

std::vector<compiled_rule> compile_rules(const placement& placed, int port, const names& naming) {
  std::vector<compiled_rule> rules;
  rule_namer namer;
  bool guards_hosts = true;
  for (const auto& entry : placed.tables.at(port)) {
    const auto* const proxied = entry.proxied();
    if (proxied != nullptr && !proxied->guard)
      continue;
    // The entries for any host come last.
    if (entry.hostname.empty() && std::exchange(guards_hosts, false))
      add_host_guards(rules, placed, port);
    const auto* const backends = entry.backends();
    rules.push_back(
        {namer.next_for(entry),
         to_condition(entry.hostname, port, proxied != nullptr ? *proxied->guard : entry.match),
         backends != nullptr ? naming.backend_set(*backends) : "", &entry});
    if (proxied != nullptr && proxied->is_probed) {
      const auto set = naming.backend_set(*entry.rule().backends);
      rules.push_back({namer.next_for(entry), probe_condition(set), set, &entry});
    }
  }
  return rules;
}

oci::configuration compile(const placement& placed, const names& naming) {
  oci::configuration wanted{.certificates = placed.certificates};
  std::map<int, std::string> default_sets;
  for (const auto& [port, table] : placed.tables) {
    // A load balancer keeps its default set even so, since the proxy's stage is read from that.
    if (!naming.is_for_network())
      default_sets[port] = add_default_set(wanted, port, placed, naming);
    if (placed.is_passed(port))
      continue;
    const auto name = naming.for_port(port);
    auto& policy = wanted.policies[name] = {name};
    for (const auto& rule : compile_rules(placed, port, naming))
      policy.rules.push_back(printed(rule, default_sets[port]));
    if (policy.rules.empty())
      policy.rules = {placeholder_rule(default_sets[port])};
  }
  for (const auto& [point, needed] : placed.oci_listeners) {
    if (placed.is_passed(point.port))
      continue;
    if (oci::carries_streams(needed.protocol))
      add_stream_listener(wanted, point, needed, naming);
    else
      add_listener(wanted, point, marked(needed, placed, point.port), default_sets.at(point.port),
                   placed.hostname_names, naming);
  }
  add_policy_rule_sets(wanted, placed, naming);
  for (const auto& [name, group] : placed.sets)
    add_backend_set(wanted, name, group, naming);
  pass_ports_through(wanted, placed, naming);
  return wanted;
}

oci::routing_rule placeholder_rule(const std::string& default_set) {
  return printed({"no_routes", to_condition("", 0, {})}, default_set);
}

void choose_settings(oci::configuration& wanted, const std::vector<gateway_input>& gateways,
                     const oci::configuration& observed) {
  for (const auto& each : intents_by_age(gateways)) {
    const auto& intent = *each;
    if (!wanted.groups)
      wanted.groups = intent.groups;
    if (!wanted.addressing)
      wanted.addressing = intent.addressing;
    if (!wanted.protection)
      wanted.protection = intent.protection;
    if (wanted.shape || (!intent.minimum_mbps && !intent.maximum_mbps))
      continue;
    wanted.shape = observed.shape ? complete_bandwidth(intent.minimum_mbps, intent.maximum_mbps,
                                                       *observed.shape)
                                  : complete_bandwidth(intent.minimum_mbps, intent.maximum_mbps);
  }
}

} // namespace troupe::rules
