#include "test/unit/support/builders.hpp"

#include "messages/time.hpp"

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

parent_ref parent_named(const std::string& name, const std::string& section) {
  return {.key = {"", name}, .section_name = section};
}

service_port port_of(const std::string& service_name) {
  return {{"shop", service_name}, 80};
}

std::string set_of(const std::string& service_name) {
  return rules::names{}.backend_set(port_of(service_name));
}

resolved_rule rule_to(const std::string& service_name, const route_match& match) {
  return {{match}, port_of(service_name)};
}

route_report report_of(const std::string& name, std::vector<resolved_rule> rules, int second) {
  route_report report;
  report.meta = named(name, second);
  report.parents = {parent_named()};
  report.rules = std::move(rules);
  return report;
}

route_report simple_route(const std::string& name, const std::string& service_name, int second) {
  return report_of(name, {rule_to(service_name, prefix("/" + name))}, second);
}

gateway_intent intent_of(const std::string& name, std::vector<listener> listeners, int second) {
  gateway_intent intent;
  intent.meta = named(name, second);
  intent.gateway_key = intent.meta.key;
  intent.load_balancer_id = "lb";
  intent.meta.key = gateway_intent::key_of(intent.gateway_key, intent.load_balancer_id);
  intent.listeners = std::move(listeners);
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
