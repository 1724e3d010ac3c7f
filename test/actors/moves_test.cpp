// What serves is not moved between OCI and the proxy until its new way works.

#define CAF_SUITE moves

#include "messages/kinds/backend_tls_policy.hpp"
#include "test/actors/watched_shop.hpp"

namespace moves_suite {

using namespace troupe;
using namespace troupe::test;
using namespace troupe::testing;

CAF_TEST_FIXTURE_SCOPE(moves_tests, watched_shop)

CAF_TEST(the proxy is not turned on while OCI cannot reach it) {
  configure([](traffic_settings& traffic) { traffic.uses_fallback = false; });
  go_live();
  watch();
  report("proxy", "CRITICAL");
  configure([](traffic_settings& traffic) { traffic.uses_fallback = true; });
  run_for(10min);
  restart();
  run_for(10min);
  CHECK_EQUAL(moves, 0);
  CHECK_CONTAINS(
      kubernetes.find<gateway>(key("web"))->status.listeners.at(0).conditions.back().message
          + risk().message,
      "is not on");
  report("proxy", "OK");
  run_for(10min);
  CHECK_EQUAL(moves, 1);
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST(a new Gateway whose proxy is out of reach serves what OCI can) {
  report("proxy", "CRITICAL");
  go_live();
  CAF_CHECK(is_direct() && programmed().status == truth::yes);
  CHECK_CONTAINS(risk().message, "port 8443");
}

CAF_TEST(a serving rule stays while HAProxy refuses its route) {
  place("Direct");
  go_live();
  watch();
  auto& refusals = proxy.engines.at("proxy.1")->refusals;
  refusals[kubernetes.find<http_route>(key("cart"))->meta.uid] = "its backend: a reason";
  require_method();
  run_for(10min);
  CHECK_EQUAL(moves, 0);
  CHECK_CONTAINS(programmed().message, "a reason");
  refusals.clear();
  run_for(5min);
  CAF_CHECK(moves == 1 && programmed().status == truth::yes);
}

CAF_TEST(a serving rule stays until OCI reports the proxy healthy and the proxy reaches its pods) {
  place("Direct");
  go_live();
  watch();
  report("proxy", "CRITICAL");
  run_for(2min);
  require_method();
  run_for(10min);
  CHECK_EQUAL(programmed().reason, "ProxyUnavailable");
  proxy.reaches = [](const auto&) { return false; };
  run_for(1min);
  report("proxy", "OK");
  run_for(10min);
  CAF_CHECK(moves == 0 && programmed().status == truth::no);
  proxy.reaches = [](const auto&) { return true; };
  run_for(5min);
  CAF_CHECK(moves == 1 && programmed().status == truth::yes);
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST(a rule does not wait in the clear for a proxy that cannot honour its BackendTLSPolicy) {
  place("Direct");
  go_live();
  proxy.reaches = [](const auto&) { return false; };
  run_for(1min);
  config_map bundle;
  bundle.meta.key = key("ca");
  bundle.authorities = {"authority", ""};
  kubernetes.create(bundle);
  backend_tls_policy policy;
  policy.meta.key = key("cart");
  policy.targets = {{key("cart")}};
  policy.authorities = {{{"", "ConfigMap"}, key("ca")}};
  policy.hostname = "cart.internal";
  kubernetes.create(policy);
  run_for(2min);
  CAF_CHECK(!is_direct());
  CHECK_EQUAL(programmed().reason, "BackendsUnhealthy");
}

CAF_TEST(the guard of a new route waits for the proxy too) {
  place("Direct");
  go_live();
  watch();
  report("proxy", "CRITICAL");
  run_for(2min);
  auto above = *kubernetes.find<http_route>(key("cart"));
  above.meta = {key("post")};
  above.status.clear();
  above.rules[0].matches[0].method = "POST";
  kubernetes.create(above);
  run_for(10min);
  CHECK_EQUAL(route_condition("post", "Programmed").reason, "ProxyUnavailable");
  report("proxy", "OK");
  CAF_CHECK(run_until_programmed("post"));
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST(a rule gives up its slot on a full load balancer only once the proxy has its route) {
  configure(
      [](traffic_settings& traffic) { traffic.limits = limit_overrides{{"backendSets", 2}}; });
  place("Direct");
  add_service("next");
  go_live();
  watch();
  const auto lagging = proxy.engines.begin()->second;
  lagging->refuses = true;
  point_route("cart", "next");
  run_for(10min);
  CAF_CHECK(moves == 0 && programmed().status == truth::no);
  CHECK_CONTAINS(programmed().message, "fallback proxy");
  lagging->refuses = false;
  CAF_CHECK(run_until_programmed("cart"));
  CAF_CHECK(serving("cart") == pods_of("next"));
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST(a rule that waits for a slot goes on following the endpoints of its old Service) {
  configure(
      [](traffic_settings& traffic) { traffic.limits = limit_overrides{{"backendSets", 2}}; });
  place("Direct");
  add_service("old");
  point_route("cart", "old");
  go_live();
  watch();
  report("proxy", "CRITICAL");
  run_for(2min);
  point_route("cart", "cart");
  run_for(2min);
  scale("old", 2, 5);
  run_for(2min);
  CAF_CHECK(serving("cart") == pods_of("old"));
  CHECK_EQUAL(programmed().reason, "ProxyUnavailable");
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST(a rule that changes its Service never passes through a proxy that is on trial) {
  configure([](traffic_settings& traffic) { traffic.uses_fallback = false; });
  add_service("next");
  go_live();
  watch();
  report("proxy", "CRITICAL");
  configure([](traffic_settings& traffic) { traffic.uses_fallback = true; });
  run_for(10min);
  oci.dooms = [](const oci::write* change) {
    return change != nullptr && std::holds_alternative<oci::backend_set>(change->part);
  };
  point_route("cart", "next");
  run_for(10min);
  oci.dooms = [](const auto*) { return false; };
  CAF_CHECK(run_until_programmed("cart"));
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST(OCI goes on redirecting until the proxy can) {
  const auto use_proxy = [this](bool is_used) {
    configure([&](traffic_settings& traffic) { traffic.uses_fallback = is_used; });
  };
  const auto redirects = [this] {
    return !oci.at(id).config.rule_sets.at(listener_name).rules.redirects.empty();
  };
  use_proxy(false);
  go_live();
  kubernetes.edit<http_route>(key("cart"), [](http_route& changed) {
    changed.rules = {{.filters = {request_redirect{"https"}}}};
  });
  CAF_REQUIRE(run_until(redirects));
  use_proxy(true);
  // The write that ends the proxy's trial has begun.
  CAF_REQUIRE(run_until([this] { return wire.count("update backend set troupe_default") == 2; }));
  auto& engine = *proxy.engines.begin()->second;
  engine.refuses = true;
  kubernetes.edit<http_route>(key("cart"),
                              [](http_route& changed) { changed.rules[0].name = "edited"; });
  run_for(10min);
  CAF_CHECK(redirects());
  engine.refuses = false;
  CAF_CHECK(run_until_programmed("cart") && run_until([&] { return !redirects(); }));
}

CAF_TEST(a rule leaves the proxy only once OCI reaches its pods) {
  place("Proxy");
  cart.roll(deployment::protected_pods);
  go_live();
  watch();
  report("cart", "CRITICAL");
  place("Auto");
  run_for(10min);
  restart();
  run_for(10min);
  CAF_CHECK(moves == 0 && programmed().status == truth::yes);
  report("cart", "OK");
  run_for(5min);
  CHECK_EQUAL(moves, 1);
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace moves_suite
