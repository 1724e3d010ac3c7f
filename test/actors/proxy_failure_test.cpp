#define CAF_SUITE proxy_failure

// What becomes of a passed port while the proxy is down.

#include "test/actors/mixed_shop.hpp"

#include "actors/rules/resolve/tls_options.hpp"

namespace proxy_failure_suite {

using namespace troupe;
using namespace troupe::test;
using testing::copy_of;
using testing::has_text;

CAF_TEST_FIXTURE_SCOPE(proxy_failure_tests, mixed_shop)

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

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace proxy_failure_suite
