#define CAF_SUITE termination

// What `termination: Auto` makes of a port. pass_through_test.cpp has how a port changes ends.

#include "test/actors/secure_shop.hpp"

#include "actors/rules/resolve/tls_options.hpp"
#include "messages/kinds/backend_tls_policy.hpp"

namespace termination_suite {

using namespace troupe;
using namespace troupe::test;
using testing::copy_of;
using testing::has_text;
using testing::strings;

namespace {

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

const listener ssh{.name = "ssh", .port = 22, .protocol = "TCP"};
const listener by_sni{.name = "sni",
                      .hostname = "*.db.io",
                      .port = 443,
                      .protocol = "TLS",
                      .tls = {.is_passthrough = true}};

} // namespace

CAF_TEST_FIXTURE_SCOPE(termination_tests, mixed_shop)

CAF_TEST(gRPC joins HTTP on a live port and the port stays passed when it has gone) {
  go_live();
  expect_no_request_to_fail();
  add<grpc_route>("rpc", "tls");
  run_for(1s);
  CHECK_EQUAL(status_of<grpc_route>("rpc", "Accepted").reason, "Accepted");
  CHECK_EQUAL(status_of<grpc_route>("rpc").reason, "Pending");
  const auto since = route_condition("cart", "Programmed");
  expect_rest();
  CAF_CHECK(passes(443) && !passes(80));
  CHECK_EQUAL(status_of<grpc_route>("rpc").reason, "Programmed");
  CHECK_EQUAL(route_condition("cart", "Programmed").last_transition_time,
              since.last_transition_time);

  kubernetes.remove(grpc_route::type, key("rpc"));
  restart();
  expect_rest();
  CAF_CHECK(passes(443));
  end_at("LoadBalancer");
  expect_rest();
  CAF_CHECK(!passes(443));
}

CAF_TEST(HTTP joins gRPC only once OCI reaches the proxy) {
  attach("cart", "http");
  add<grpc_route>("rpc", "tls");
  go_live();
  CAF_REQUIRE_EQUAL(listener_on(443).protocol, "GRPC");
  expect_no_request_to_fail();
  close_target_ports();
  add<http_route>("www", "tls");
  expect_rest();
  CHECK_EQUAL(listener_on(443).protocol, "GRPC");
  CHECK_EQUAL(status_of<grpc_route>("rpc").reason, "Programmed");
  CHECK_CONTAINS(status_of<http_route>("www").message, "security rules must let");

  open_target_ports();
  expect_rest();
  CAF_CHECK(passes(443));
  CHECK_EQUAL(status_of<http_route>("www").reason, "Programmed");
  CHECK_EQUAL(in_oci().listeners.size(), 2U);
}

CAF_TEST(a new port that cannot reach the proxy serves its plain routes) {
  close_target_ports();
  add<grpc_route>("rpc", "http");
  run_from_start();
  expect_no_request_to_fail();
  expect_rest();
  CAF_CHECK(!passes(80));
  CHECK_EQUAL(status_of<grpc_route>("rpc").reason, "ProxyUnavailable");
  CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "Programmed");
  open_target_ports();
  expect_rest();
  CAF_CHECK(passes(80));
}

CAF_TEST(OCI serves the plain routes of a passed port while the proxy has no pod) {
  add<grpc_route>("rpc", "http");
  go_live();
  CAF_REQUIRE(passes(80));
  stop_proxy();
  CAF_CHECK(!passes(80));
  CAF_REQUIRE_EQUAL(failure_message(), "");
  expect_no_request_to_fail();
  expect_rest();
  CHECK_EQUAL(status_of<grpc_route>("rpc").reason, "ProxyUnavailable");
  const auto rpc = rules::tag_of(kubernetes.find<grpc_route>(key("rpc"))->id());
  for (const auto& rule : in_oci().policies.at(listener_on(80).routing_policy).rules)
    CAF_CHECK(rules::owner_of(rule) != rpc || rule.backend_set == rules::names{}.default_set());

  resume_proxy();
  expect_rest();
  CAF_CHECK(passes(80));
  CHECK_EQUAL(status_of<grpc_route>("rpc").reason, "Programmed");
}

CAF_TEST(a port that OCI takes back and cannot serve is not Programmed) {
  attach("cart", "tls");
  add<grpc_route>("rpc", "http");
  run_from_start();
  stop_proxy();
  CHECK_EQUAL(listener_says("http").reason, "ProxyUnavailable");
  CHECK_CONTAINS(listener_says("http").message, "no ready pod");
  resume_proxy();
  run_for(10min);
  CHECK_EQUAL(listener_says("http").reason, "Programmed");
}

CAF_TEST(OCI serves a route on one port while the proxy is down for its other port) {
  add_hosts(20);
  go_live();
  CAF_REQUIRE(passes(443) && !passes(80));
  stop_proxy();
  CAF_REQUIRE_EQUAL(failure_message(), "");
  CHECK_EQUAL(route_condition("cart", "Programmed").reason, "ProxyUnavailable");
  after_each_step = [this] {
    if (!failure_message().empty())
      CAF_FAIL("a request fails: " << failure_message());
  };
  resume_proxy();
  expect_rest();
}

CAF_TEST(a port that would not come back is taken back only if OCI alone cannot reach the proxy) {
  add_hosts(1);
  add<grpc_route>("rpc", "tls");
  go_live();
  after_each_step = [this] {
    if (!passes(443))
      CAF_FAIL("the port is taken back");
  };
  oci.health = [](const auto&, const auto&) { return "UNKNOWN"; };
  run_for(30min);
  open_target_ports();
  run_for(10min);

  wire.disturb("ask ", refused(fault::unavailable), 10'000);
  run_for(1min);
  close_target_ports();
  run_for(10min);
}

CAF_TEST(a refused listener of a tenant does not keep a port from coming back) {
  edit_web([](gateway& web) { web.listener_sets_from = {namespace_filter::choice::same}; });
  add<grpc_route>("rpc", "tls");
  go_live();
  listener_set set;
  set.meta.key = key("team");
  set.gateway_key = key("web");
  set.listeners = {https_listener("tls", 443, "team.io")};
  set.listeners[0].set = key("team");
  set.listeners[0].tls.options[rules::versions_option] = "TLSv1.3";
  kubernetes.create(set);
  run_for(5min);
  stop_proxy();
  CAF_REQUIRE(!passes(443));
  resume_proxy();
  expect_rest();
  CHECK_EQUAL(status_of<grpc_route>("rpc").reason, "Programmed");
}

CAF_TEST(a port with two certificates is passed through only if its owner says so) {
  add_hosts(1);
  go_live();
  expect_no_request_to_fail();
  add<grpc_route>("rpc", "tls");
  const auto mark = wire.calls.size();
  expect_rest();
  CHECK_EQUAL(wire.writes_to("oci", mark), strings{});
  CHECK_CONTAINS(status_of<grpc_route>("rpc", "Accepted").message, "set termination: Proxy");
  CHECK_CONTAINS(secure_listener_says(), "set termination: Proxy");

  end_at("Proxy");
  expect_rest();
  CHECK_EQUAL(status_of<grpc_route>("rpc").reason, "Programmed");
}

CAF_TEST(a port with two certificates goes back to OCI only if its owner says so) {
  add_hosts(1);
  go_live_at_proxy();
  expect_no_request_to_fail();
  end_at("Auto");
  expect_rest();
  CAF_CHECK(passes(443) && !passes(80));
  CHECK_CONTAINS(secure_listener_says(), "set termination: LoadBalancer");
}

CAF_TEST(more certificates than OCI holds never reach it) {
  go_live();
  expect_no_request_to_fail();
  const auto mark = wire.count("create listener");
  add_hosts(20);
  expect_rest();
  CAF_CHECK(passes(443) && !passes(80));
  CHECK_EQUAL(wire.count("create listener"), mark);
  CHECK_EQUAL(at_proxy(443).certificates.size(), 21U);
  CHECK_EQUAL(listener_says("host19").reason, "Programmed");
}

CAF_TEST(a live host keeps its certificate and a later port its listener while others wait) {
  edit_web([](gateway& web) {
    web.listeners[1].hostname = "live.io";
    std::swap(web.listeners[0], web.listeners[1]);
  });
  go_live();
  close_target_ports();
  after_each_step = [this] {
    const bool is_waiting = !passes(443) && in_oci().listeners.size() == 2;
    if (!in_oci().listeners.contains(rules::names{}.for_port(80))
        || (is_waiting && shown() != chains{"first"}))
      CAF_FAIL("a live listener is disturbed");
  };
  put_certificate("any", "any");
  add_hosts(20);
  edit_web([](gateway& web) {
    web.listeners.push_back(https_listener("any"));
    std::ranges::rotate(web.listeners, web.listeners.begin() + 2);
  });
  run_for(10s);
  CHECK_EQUAL(listener_says("any").reason, "Pending");
  CHECK_EQUAL(listener_says("tls").reason, "Programmed");
  open_target_ports();
  run_for(30min);
  CAF_CHECK(passes(443));
}

CAF_TEST(the first ListenerSet on a port cannot send it back to OCI) {
  edit_web([](gateway& web) {
    web.listeners.pop_back();
    web.listener_sets_from = {namespace_filter::choice::same};
  });
  for (const std::string name : {"first", "second"}) {
    listener_set set;
    set.meta.key = key(name);
    set.gateway_key = key("web");
    set.listeners = {https_listener("tls", 443, name + ".io")};
    set.listeners[0].set = key(name);
    kubernetes.create(set);
  }
  go_live_at_proxy();
  kubernetes.edit<listener_set>(key("first"), [](listener_set& set) {
    set.listeners[0].tls.options[rules::versions_option] = "TLSv1.3";
  });
  expect_rest();
  CAF_CHECK(passes(443));
}

CAF_TEST(ports that would overfill the grants hold up no renewal of the ConfigMap) {
  go_live_at_proxy();
  config_map authority;
  authority.meta.key = key("ca");
  authority.authorities = {std::string(60'000, 'a'), ""};
  kubernetes.create(authority);
  edit_web([](gateway& web) {
    web.default_validation = {{{{"", "ConfigMap"}, key("ca")}}};
    for (int port = 444; port < 458; ++port) {
      web.listeners.push_back(https_listener("tls", port));
      web.listeners.back().name += std::to_string(port);
    }
  });
  run_for(30min);
  CHECK_EQUAL(kubernetes.find<config_map>(fake_proxy::key)->grants.value().at(id).passed.size(),
              2U);
  CHECK_EQUAL(listener_says("tls450").reason, "Pending");
}

CAF_TEST(a passed port is not Programmed while the proxy is down and keeps its last certificate) {
  use_network_class();
  run_from_start();
  kubernetes.remove(secret::type, key("tls"));
  close_target_ports();
  run_for(10min);
  CHECK_EQUAL(listener_says("tls").reason, "ProxyUnavailable");
  CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "ProxyUnavailable");
  CAF_CHECK(!kubernetes.find<gateway>(key("web"))->status.addresses.empty());
  open_target_ports();
  run_for(10min);
  CHECK_EQUAL(listener_says("tls").reason, "Programmed");
  CHECK_EQUAL(stored_keys().size(), 1U);
}

CAF_TEST(a second TLSRoute cannot take a live port from OCI unless the owner says so) {
  use_network_class();
  edit_web([](gateway& web) { web.listeners = {by_sni}; });
  add<tls_route>("a", "sni", {"a.db.io"});
  end_at("LoadBalancer");
  run_from_start();
  end_at("Auto");
  add<tls_route>("b", "sni", {"b.db.io"});
  run_for(30min);
  CAF_CHECK(!passes(443));
  CHECK_CONTAINS(status_of<tls_route>("b").message, "set termination: Proxy");
  add_service("none", 0);
  kubernetes.edit<tls_route>(
      key("a"), [](tls_route& changed) { changed.rules[0].backends[0].target.key.name = "none"; });
  run_for(30min);
  CAF_CHECK(!passes(443));
  end_at("Proxy");
  run_for(30min);
  CHECK_EQUAL(status_of<tls_route>("b").reason, "Programmed");
}

CAF_TEST(keys that outgrow one Secret fill the next and stay where they are) {
  add_hosts(150, 15'000);
  go_live();
  CHECK_EQUAL(at_proxy(443).certificates.size(), 151U);
  for (int index = 0; index < 3; ++index) {
    const auto keys =
        kubernetes.find<secret>(keyring_key(fake_proxy::key, index))->passed_keys.value();
    CAF_CHECK_LESS_OR_EQUAL(
        sum_of(keys, [](const auto& each) { return joined_pem(each.second).reveal().size(); }),
        1U << 20U);
  }
  const auto mark = wire.calls.size();
  put_certificate("host7", "renewed");
  run_for(2min);
  CHECK_CONTAINS(at_proxy(443).certificates.at("host7.io").reveal(), "renewed");
  CHECK_EQUAL(wire.writes_to("oci", mark), strings{});
  CHECK_EQUAL(stored_keys().size(), 151U);
}

CAF_TEST(a TLS listener joins HTTPS on a live port though it is listed first) {
  go_live();
  expect_no_request_to_fail();
  edit_web([](gateway& web) { web.listeners.insert(web.listeners.begin() + 1, by_sni); });
  add<tls_route>("a", "sni", {"a.db.io"});
  add<tls_route>("b", "sni", {"b.db.io"});
  run_for(1s);
  CHECK_EQUAL(listener_says("sni").reason, "Pending");
  add<tls_route>("late", "sni", {"a.db.io"});
  expect_rest();
  CHECK_EQUAL(listener_says("sni").reason, "Programmed");
  CHECK_EQUAL(status_of<tls_route>("b").reason, "Programmed");
  CHECK_CONTAINS(status_of<tls_route>("late").message, "older routes, such as TLSRoute shop/a");
  CHECK_EQUAL(at_proxy(443).listeners.at("*.db.io").streams.size(), 2U);
}

CAF_TEST(clients are checked at every moment while a port changes ends) {
  demand_client_certificates();
  go_live();
  after_each_step = [this] {
    for (const auto& [address, engine] : proxy.engines) {
      const auto& served = engine->plan.tables.at(id)->ports.at(443);
      const bool is_checked =
          passes(443) ? served.client_authorities == "clients" && !served.admits_any_client
                      : listener_on(443).tls->verify_depth > 0 && !served.marks.empty();
      if (!is_checked || served.entries.empty()
          || served.marks.size() < (served.target_port > 0 ? 2U : 1U))
        CAF_FAIL("a client is not checked, or not served");
    }
  };
  end_at("Proxy");
  expect_rest();
  CAF_CHECK(passes(443));
  end_at("LoadBalancer");
  expect_rest();
  CAF_CHECK(!passes(443));

  after_each_step = [] {};
  end_at("Auto");
  edit_web([](gateway& web) { web.default_validation.allows_insecure_fallback = true; });
  expect_rest();
  CAF_CHECK(passes(443) && at_proxy(443).admits_any_client);
  CHECK_EQUAL(gateway_condition("web", "InsecureFrontendValidationMode").reason,
              "ConfigurationChanged");
}

CAF_TEST(a Service that is told of client certificates has no rule that passes by the proxy) {
  demand_client_certificates();
  configure([](traffic_settings& traffic) { traffic.placement = "Direct"; });
  add_neighbours(1);
  attach("cart", "http");
  attach("app0", "http");
  add<http_route>("account", "tls");
  go_live();
  CAF_CHECK(is_direct());

  expect_no_request_to_fail();
  add<grpc_route>("rpc", "tls");
  expect_rest();
  CAF_CHECK(passes(443) && !passes(80));
  CAF_CHECK(!is_direct() && are_neighbours_direct());

  after_each_step = [this] {
    if (is_direct() || !passes(443))
      CAF_FAIL("a client could send the header");
  };
  kubernetes.remove(grpc_route::type, key("rpc"));
  stop_proxy();
  CHECK_EQUAL(listener_says("tls").reason, "ProxyUnavailable");
  resume_proxy();
  expect_rest();
}

CAF_TEST(a route that cannot leave OCI still gives up its rule to such a Service) {
  demand_client_certificates();
  configure([](traffic_settings& traffic) { traffic.placement = "Direct"; });
  add_service("closed", 1);
  proxy.reaches = [](const std::string& address) { return address.starts_with("cart"); };
  kubernetes.edit<http_route>(key("cart"), [](http_route& changed) {
    changed.parents[0].section_name = "http";
    auto& more = changed.rules.emplace_back();
    more.backends.push_back({{{"", "Service"}, key("closed")}, 80});
  });
  add<http_route>("account", "tls");
  go_live();
  CAF_REQUIRE(is_direct());
  expect_no_request_to_fail();
  add<grpc_route>("rpc", "tls");
  expect_rest();
  CAF_CHECK(passes(443) && !is_direct());
}

CAF_TEST(the client certificate of a Gateway reaches the proxy and outlives its Secret
             but not its grant) {
  config_map authority;
  authority.meta.key = key("ca");
  authority.authorities = {"backends", ""};
  kubernetes.create(authority);
  backend_tls_policy policy;
  policy.meta.key = key("cart");
  policy.targets = {{key("cart")}};
  policy.authorities = {{{"", "ConfigMap"}, key("ca")}};
  policy.options = {{rules::acknowledging_option, "Disabled"}};
  kubernetes.create(policy);
  configure([](traffic_settings& traffic) { traffic.placement = "Direct"; });
  go_live();
  CAF_CHECK(is_direct());

  const auto shown_to_backends = [this] {
    run_for(10min);
    const auto& name =
        at_proxy(80).entries.at(0).rule->backends.at(0).destination->tls->client_certificate;
    return find_or_empty(proxy.engines.begin()->second->plan.tables.at(id)->client_certificates,
                         name)
        .reveal();
  };
  put_certificate("client", "mine;");
  edit_web([](gateway& web) { web.client_certificate = {{"", "Secret"}, key("client")}; });
  CHECK_EQUAL(shown_to_backends(), "mine;private key");
  CAF_CHECK(!is_direct());
  CHECK_EQUAL(stored_keys().size(), 1U);

  kubernetes.edit<http_route>(key("cart"), [](http_route& route) {
    auto& rule = route.rules[0];
    rule.filters = {request_mirror{rule.backends[0].target, rule.backends[0].port}};
  });
  kubernetes.remove(secret::type, key("client"));
  restart();
  CHECK_EQUAL(shown_to_backends(), "mine;private key");
  const auto mirrored = at_proxy(80).entries.at(0).rule;
  CAF_CHECK(mirrored->mirrors.at(0).destination == mirrored->backends.at(0).destination);
  CHECK_EQUAL(gateway_condition("web", "ResolvedRefs").reason, "InvalidClientCertificateRef");

  edit_web([](gateway& web) { web.client_certificate->key.ns = "other"; });
  CHECK_EQUAL(shown_to_backends(), "");
  CHECK_EQUAL(gateway_condition("web", "ResolvedRefs").reason, "RefNotPermitted");
  CAF_CHECK(stored_keys().empty());
}

CAF_TEST(a network load balancer serves HTTP and HTTPS beside UDP) {
  use_network_class();
  add_listener({.name = "dns", .port = 53, .protocol = "UDP"});
  run_from_start();
  CAF_CHECK(passes(80) && passes(443) && !passes(53));
  CHECK_EQUAL(testing::keys_of(in_oci().backend_sets),
              (strings{"troupe_port_53", "troupe_proxy_443", "troupe_proxy_80"}));
  CHECK_EQUAL(status_of<http_route>("cart").reason, "Programmed");
  CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "Programmed");

  expect_no_connection_to_fail(443);
  add_listener({.name = "quic", .port = 443, .protocol = "UDP"});
  proxy_pods.roll(deployment::protected_pods);
  run_for(30min);
  CAF_CHECK(!proxy_pods.is_rolling());
  CHECK_CONTAINS(listener_says("quic", "Accepted").message, "passed through");
  CHECK_EQUAL(oci.violations, strings{});
}

CAF_TEST_FIXTURE_SCOPE_END()

CAF_TEST(
    a live TCP port moves to the proxy if its owner says so and then rollouts fail no connection) {
  for (const bool is_network : {false, true}) {
    mixed_shop on;
    if (is_network)
      on.use_network_class();
    on.edit_web([](gateway& web) { web.listeners = {ssh}; });
    on.add<tcp_route>("ssh", "ssh");
    on.configure([](traffic_settings& traffic) { traffic.placement = "Direct"; });
    on.run_from_start();
    CAF_CHECK(!on.passes(22));

    on.expect_no_connection_to_fail(22);
    const auto mark = on.wire.calls.size();
    on.configure([](traffic_settings& traffic) { traffic.placement.reset(); });
    on.run_for(30min);
    CHECK_EQUAL(on.wire.writes_to("oci", mark), strings{});
    CHECK_CONTAINS(on.listener_says("ssh").message, "set termination: Proxy");

    on.close_target_ports();
    on.end_at("Proxy");
    on.run_for(30min);
    CAF_CHECK(!on.passes(22));
    CHECK_EQUAL(on.status_of<tcp_route>("ssh").reason, "Programmed");

    on.open_target_ports();
    on.run_for(30min);
    CAF_CHECK(on.passes(22));
    CHECK_EQUAL(on.in_oci().listeners.size() + on.in_oci().backend_sets.size(), 2U);
    on.cart.roll(deployment::ordinary);
    on.proxy_pods.roll(deployment::protected_pods);
    on.run_for(30min);
    CHECK_EQUAL(on.status_of<tcp_route>("ssh").reason, "Programmed");
    CHECK_EQUAL(on.oci.violations, strings{});
  }
}

CAF_TEST(a TCP port stays at OCI if its Pods are protected or OCI cannot reach the proxy) {
  for (const bool are_protected : {false, true}) {
    mixed_shop on;
    on.use_network_class();
    on.edit_web([](gateway& web) { web.listeners = {ssh}; });
    if (are_protected)
      on.cart.roll(deployment::protected_pods);
    else
      on.close_target_ports();
    on.run_from_start();
    on.add<tcp_route>("ssh", "ssh");
    on.run_for(30min);
    on.expect_no_connection_to_fail(22);
    const auto mark = on.wire.calls.size();
    on.run_for(30min);
    CAF_CHECK(!on.passes(22));
    CHECK_EQUAL(on.wire.writes_to("oci", mark), strings{});
    CHECK_EQUAL(on.status_of<tcp_route>("ssh").reason, "Programmed");
  }
}

CAF_TEST(a TCP port comes back from a proxy that cannot serve it and stays when its Pods restart) {
  for (const bool oci_reaches_proxy : {false, true}) {
    mixed_shop on;
    on.use_network_class();
    on.edit_web([](gateway& web) { web.listeners = {ssh}; });
    on.add<tcp_route>("ssh", "ssh");
    if (oci_reaches_proxy)
      on.proxy.reaches = [](const auto&) { return false; };
    else
      on.close_target_ports();
    on.run_from_start();

    on.after_each_step = [&on] {
      if (on.passes(22))
        CAF_FAIL("the port is passed through");
    };
    const auto send_to = [&on](const std::string& name) {
      on.kubernetes.edit<tcp_route>(shop::key("ssh"), [&](tcp_route& changed) {
        changed.rules[0].backends[0].target.key.name = name;
      });
      on.run_for(10min);
    };
    on.add_service("none", 0);
    send_to("none");
    send_to("cart");
    CHECK_EQUAL(on.status_of<tcp_route>("ssh").reason, "Programmed");
  }
}

CAF_TEST(OCI is never told to send a stream to a port on which the proxy believes it) {
  mixed_shop on;
  on.add_listener(ssh);
  on.configure([](traffic_settings& traffic) { traffic.placement = "Direct"; });
  on.add<grpc_route>("rpc", "http");
  on.go_live();
  on.add_service("forger", 0);
  on.kubernetes.edit<endpoint_slice>(shop::key("forger"), [&](endpoint_slice& slice) {
    slice.ports["http"] = on.at_proxy(80).target_port;
    slice.endpoints = {{on.proxy.engines.begin()->first}};
  });
  on.add<tcp_route>("ssh", "ssh");
  on.kubernetes.edit<tcp_route>(shop::key("ssh"), [](tcp_route& changed) {
    changed.rules[0].backends[0].target.key.name = "forger";
  });
  on.run_for(10min);
  CAF_CHECK(on.in_oci().backend_sets.at(on.listener_on(22).default_backend_set).backends.empty());
  CHECK_CONTAINS(on.status_of<tcp_route>("ssh").message, "the fallback proxy's own pods");
}

} // namespace termination_suite
