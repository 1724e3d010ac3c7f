#define CAF_SUITE mutual_tls

// The certificates of a port's clients, and the one that a Gateway shows its backends.

#include "test/actors/mixed_shop.hpp"

#include "actors/rules/resolve/tls_options.hpp"
#include "messages/kinds/backend_tls_policy.hpp"

namespace mutual_tls_suite {

using namespace troupe;
using namespace troupe::test;
using testing::copy_of;

CAF_TEST_FIXTURE_SCOPE(mutual_tls_tests, mixed_shop)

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

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace mutual_tls_suite
