#pragma once

#include "test/actors/secure_shop.hpp"

namespace troupe::test {

/// For ports with several kinds of listener and route.
struct mixed_shop : secure_shop {
  using secure_shop::secure_shop;

  /// It leads to the Service `cart`.
  template <class Route>
  void add(const std::string& name, const std::string& section,
           std::vector<std::string> hostnames = {}) {
    Route fresh;
    fresh.meta.key = key(name);
    fresh.parents = {{.key = {"", "web"}, .section_name = section}};
    fresh.hostnames = std::move(hostnames);
    fresh.rules.emplace_back().backends.push_back({{{"", "Service"}, key("cart")}, 80});
    kubernetes.create(fresh);
  }

  template <class Route>
  condition status_of(const std::string& name, const std::string& type = "Programmed") const {
    return *rules::find_condition(kubernetes.find<Route>(key(name))->status.at(0).conditions, type);
  }

  void edit_web(const std::function<void(gateway&)>& change) {
    kubernetes.edit<gateway>(key("web"), change);
  }

  void add_listener(const listener& fresh) {
    edit_web([&](gateway& web) { web.listeners.push_back(fresh); });
  }

  /// Each has a host and a Secret of its own.
  void add_hosts(int count, std::size_t chain_size = 0) {
    edit_web([&](gateway& web) {
      for (int index = 0; index < count; ++index) {
        const auto name = "host" + std::to_string(index);
        put_certificate(name, name + std::string(chain_size, ' '));
        web.listeners.push_back(https_listener(name, 443, name + ".io"));
      }
    });
  }

  condition listener_says(const std::string& name, const std::string& type = "Programmed") const {
    const auto web = kubernetes.find<gateway>(key("web"));
    return *rules::find_condition(
        find_by(web->status.listeners, name, &listener_status::name)->conditions, type);
  }

  void use_network_class() {
    auto its_class = *kubernetes.find<gateway_class>({"", "oci"});
    its_class.meta.key.name = "network";
    its_class.controller_name = network_controller_name;
    kubernetes.create(its_class);
    edit_web([](gateway& web) { web.class_name = "network"; });
  }

  void close_target_ports() {
    oci.health = [](const auto&, const oci::backend_id& backend) {
      return is_target_port(backend.port) ? "CRITICAL" : "OK";
    };
  }

  void open_target_ports() {
    oci.health = [](const auto&, const auto&) { return "OK"; };
  }

  void stop_proxy() {
    when_proxy_runs = std::exchange(proxy_pods.is_up, [](const auto&) { return false; });
    proxy_pods.fail_probes();
    run_for(5min);
  }

  void resume_proxy() { proxy_pods.is_up = when_proxy_runs; }

  void demand_client_certificates() {
    config_map authority;
    authority.meta.key = key("ca");
    authority.authorities = {"clients", ""};
    kubernetes.create(authority);
    edit_web([](gateway& web) { web.default_validation = {{{{"", "ConfigMap"}, key("ca")}}}; });
  }

  void attach(const std::string& route, const std::string& section) {
    kubernetes.edit<http_route>(
        key(route), [&](http_route& changed) { changed.parents[0].section_name = section; });
  }

  void run_from_start() {
    start();
    run_for(30min);
    id = load_balancer_of("web");
  }

  const oci::configuration& in_oci() const { return oci.at(id).config; }

  const oci::listener& listener_on(int port) const {
    return in_oci().listeners.at(rules::names{}.on(balancer_of(id)).for_listener({port}));
  }

  bool passes(int port) const { return listener_on(port).proxy_protocol == 2; }

  const proxy_port& at_proxy(int port) const {
    return proxy.engines.begin()->second->plan.tables.at(id)->ports.at(port);
  }

  /// Every backend that the port's listener sends to is alive, and if it is the proxy, has the port
  /// open.
  void expect_no_connection_to_fail(int port) {
    after_each_step = [this, port] {
      const auto backends =
          active_backends(in_oci().backend_sets.at(listener_on(port).default_backend_set).backends);
      const auto takes_it = [&](const oci::backend& each) {
        const auto* const served = proxy.port_at(each.address, id, port);
        return passes(port) ? served != nullptr && served->target_port == each.port
                            : cart.is_alive(each.address);
      };
      if (backends.empty() || !std::ranges::all_of(backends, takes_it))
        CAF_FAIL("a connection to port " << port << " fails");
    };
  }

  std::function<bool(const std::string&)> when_proxy_runs;
};

} // namespace troupe::test
