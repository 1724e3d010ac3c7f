#include "test/unit/support/builders.hpp"

#include "actors/rules/observed/names.hpp"

namespace troupe::testing {

metadata named(const std::string& name, int second) {
  return {.key = {"shop", name},
          .uid = "uid-" + name,
          .generation = 1,
          .created_at = to_timestamp(wall_time{std::chrono::seconds{second}})};
}

route_match prefix(const std::string& path) {
  return {path, match_type::prefix};
}

route_match exact(const std::string& path) {
  return {path, match_type::exact};
}

listener http_listener(const std::string& name, int port, const std::string& hostname) {
  return {.name = name, .hostname = hostname, .port = port, .protocol = "HTTP"};
}

listener https_listener(const std::string& name, int port, const std::string& hostname) {
  auto listener = http_listener(name, port, hostname);
  listener.protocol = "HTTPS";
  listener.tls.certificates = {{{"", "Secret"}, {"shop", name}}};
  return listener;
}

parent_ref parent_named(const std::string& name, const std::string& section) {
  return {.key = {"", name}, .section_name = section};
}

service_port port_of(const std::string& service_name) {
  return {{"shop", service_name}, 80};
}

std::string set_of(const std::string& service_name) {
  return rules::names{}.backend_set(port_of(service_name));
}

lowered_rule rule_to(const std::string& service_name, const route_match& match) {
  return {{match}, backend_group{{{port_of(service_name)}}}};
}

lowered_rule redirecting(const route_match& match, const redirect& target) {
  return {.matches = {match}, .redirection = target};
}

lowered_rule editing(lowered_rule rule, const std::string& team) {
  rule.header_edits = {{header_edit::side::request, "X-Team", team}};
  return rule;
}

lowered_rule over_tls(lowered_rule rule, const std::string& authorities) {
  rule.backends.value().tls = share(backend_trust{authorities});
  return rule;
}

route_report as_grpc(route_report route) {
  route.source.id.kind = grpc_route::type.name;
  route.meta.key = route_report::key_of(route.id());
  return route;
}

key_pair keys_named(const std::string& chain, std::vector<std::string> dns_names) {
  return {chain, secret_text{"key of " + chain}, std::move(dns_names), wall_time::max()};
}

route_report report_of(const std::string& name, std::vector<lowered_rule> rules, int second) {
  route_report report;
  report.source = source_of(http_route::type, named(name, second));
  report.meta.key = route_report::key_of(report.id());
  report.parents = {parent_named()};
  report.rules = std::move(rules);
  return report;
}

route_report simple_route(const std::string& name, const std::string& service_name, int second) {
  return report_of(name, {rule_to(service_name, prefix("/" + name))}, second);
}

gateway_intent intent_of(const std::string& name, std::vector<listener> listeners, int second) {
  gateway_intent intent;
  intent.source = source_of(gateway::type, named(name, second));
  intent.load_balancer_id = "lb";
  intent.meta.key = gateway_intent::key_of(intent.gateway_key(), intent.load_balancer_id);
  intent.listeners = std::move(listeners);
  for (const auto& listener : intent.listeners)
    if (listener.protocol == "HTTPS")
      intent.terminations[listener.point()] = {
          {{listener.hostname, {"shop", listener.name}, "", keys_named(listener.name)}}};
  return intent;
}

rules::gateway_input serving(const std::vector<route_report>& routes, gateway_intent intent) {
  rules::gateway_input input{share(std::move(intent))};
  for (const auto& route : routes)
    input.routes.push_back(share(route));
  return input;
}

std::set<oci::backend> pods(int count, int first) {
  std::set<oci::backend> backends;
  for (int host = first; host < first + count; ++host)
    backends.insert({"10.0.0." + std::to_string(host), 8080});
  return backends;
}

oci::configuration foreign_listener(int port, int backends) {
  oci::configuration config;
  config.listeners["legacy"] = {"legacy", port, "legacy_pool"};
  config.backend_sets["legacy_pool"] = {"legacy_pool", pods(backends, 200)};
  return config;
}

} // namespace troupe::testing
