#pragma once

// Rules as their authors write them, on a model of a load balancer with the fallback proxy.

#include "actors/rules/resolve/lower_to_oci.hpp"
#include "actors/rules/resolve/lower_to_proxy.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/relay.hpp"

namespace troupe::testing::written {

inline const std::string default_set = rules::names{}.default_set();

inline backend_ref ref_to(const std::string& name, int port = 80, int weight = 1) {
  return {{{"", "Service"}, {"shop", name}}, port, weight};
}

inline route_rule forwarding(const route_match& match, const std::string& service_name = "cart") {
  return {{match}, {ref_to(service_name)}};
}

inline route_rule filtered(const route_filter& filter) {
  return {.backends = {ref_to("cart")}, .filters = {filter}};
}

inline route_rule redirecting_all() {
  return {.filters = {request_redirect{"https"}}};
}

inline route_match posting(const std::string& path) {
  return {.path = path, .method = "POST"};
}

/// The Services `cart` and `pay` exist, and speak h2c on port 81.
inline rules::lowered_route resolve_rules(std::vector<route_rule> written) {
  rules::referents found;
  for (const auto* name : {"cart", "pay"}) {
    service made;
    made.meta = named(name);
    made.ports = {{"http", 80}, {"h2", 81, "TCP", "kubernetes.io/h2c"}};
    found.services[made.meta.key] = share(made);
  }
  http_route subject;
  subject.meta = named("route");
  subject.rules = std::move(written);
  const auto resolved = rules::resolve(subject, found);
  return rules::lower_to_proxy(resolved, rules::lower_to_oci(resolved));
}

inline route_report route_of(const std::string& name, std::vector<route_rule> written,
                             int second = 0) {
  return report_of(name, resolve_rules(std::move(written)).rules, second);
}

struct with_proxy : simulation {
  with_proxy() {
    ready = {{"cart", pods(1)}, {"pay", pods(1, 11)}};
    install_proxy(*this);
  }

  strings serve(const std::vector<route_report>& routes) {
    gateways = {serving(routes, intent_of("edge", listeners))};
    return settle();
  }

  void load(const std::string& route_name) {
    supply.proxy->loaded.edit()["uid-" + route_name] = 1;
    supply.proxy->loaded.edit()[under_gateway({"shop", "edge"})] = 1;
  }

  std::string set_for(const std::string& path, const std::string& host = "x.io") const {
    return set_serving(observed, 80, {path, {{"host", host}}});
  }

  bool is_redirected(const std::string& host) const {
    return treatment_of(observed, 80, {"/", {{"host", host}}}).redirection.has_value();
  }

  bool is_marked() const {
    return !observed.rule_sets.at("troupe_http_80").rules.header_edits.empty();
  }

  std::size_t count_rules() const { return observed.policies.at("troupe_http_80").rules.size(); }
  std::string split_of(const std::string& name) const {
    return outcome_of(*this, name).proxy_split;
  }

  std::vector<listener> listeners{http_listener("http")};
};

} // namespace troupe::testing::written
