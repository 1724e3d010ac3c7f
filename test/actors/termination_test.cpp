#define CAF_SUITE termination

// What `termination: Auto` makes of a port. pass_through_test.cpp has how a port changes ends.

#include "test/actors/mixed_shop.hpp"

#include "actors/rules/resolve/tls_options.hpp"
#include "messages/kinds/endpoint_slice.hpp"

namespace termination_suite {

using namespace troupe;
using namespace troupe::test;
using testing::copy_of;
using testing::has_text;
using testing::strings;

namespace {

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
