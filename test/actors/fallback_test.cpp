#define CAF_SUITE fallback

#include "actors/gateway/proxy_use.hpp"
#include "actors/proxy/controllers.hpp"
#include "messages/kinds/backend_tls_policy.hpp"
#include "messages/kinds/pod.hpp"
#include "test/actors/proxied_shop.hpp"

namespace fallback_suite {

// The controller, and the actors of `troupe fallback`, on one cluster.

using namespace troupe;
using namespace troupe::test;

namespace {

const object_key proxy_key = shop::key("proxy");
constexpr duration day = 24h;

} // namespace

CAF_TEST_FIXTURE_SCOPE(fallback_tests, proxied_shop)

// -- Routes ---------------------------------------------------------------------------------------

CAF_TEST(slots are pinned only by what the proxy cannot serve) {
  const auto slots = [&](const std::string& family, const std::string& limit) {
    return meter->values.at("troupe_load_balancer_slots_" + family + " " + limit + " " + id).back();
  };
  kubernetes.edit<gateway_config>(
      key("web"), [](gateway_config& changed) { changed.settings.traffic.placement = "Direct"; });
  for (int number = 0; number < 20; ++number) {
    const auto name = "more" + std::to_string(number);
    add_service(name);
    add_route(name, "web", name);
  }
  go_live();
  CAF_CHECK_EQUAL(slots("used", "backend_sets"), 16.0);
  CAF_CHECK_EQUAL(slots("pinned", "backend_sets"), 1.0);
  CAF_CHECK(slots("used", "conditions") >= 15.0);
  CAF_CHECK_EQUAL(slots("pinned", "conditions"), 0.0);
  CAF_CHECK_EQUAL(slots("pinned", "backends"), slots("used", "backends"));
  CAF_CHECK_EQUAL(slots("pinned", "listeners"), 1.0);

  // The proxy reads no Secret, so only OCI can follow this policy.
  secret bundle;
  bundle.meta.key = key("ca");
  bundle.authorities = {"authority", ""};
  kubernetes.create(bundle);
  backend_tls_policy policy;
  policy.meta.key = key("cart");
  policy.targets = {{key("cart")}};
  policy.authorities = {{{"", "Secret"}, key("ca")}};
  policy.options = {{"oci.oraclecloud.com/backend-hostname-validation", "Disabled"}};
  kubernetes.create(policy);
  run_for(20min);
  CAF_CHECK_EQUAL(slots("pinned", "backend_sets"), 2.0);
  CAF_CHECK_EQUAL(slots("pinned", "policy_rules"), 1.0);

  put_certificate("db", "of the stream");
  kubernetes.edit<gateway>(key("web"), [](gateway& web) {
    web.listeners.emplace_back(https_listener("db", 5432)).protocol = "TLS";
  });
  tls_route stream;
  stream.meta.key = key("db");
  stream.parents.push_back({.key = {"", "web"}});
  stream.rules.emplace_back().backends.push_back({{{"", "Service"}, key("more0")}, 80});
  kubernetes.create(stream);
  run_for(20min);
  CAF_CHECK_EQUAL(slots("pinned", "backend_sets"), 3.0);
}

CAF_TEST(a route on the proxy is programmed with no write to OCI and then little is asked) {
  go_live();
  CAF_CHECK_EQUAL(default_set().backends.size(), 2U);
  add_proxied_route();
  CAF_REQUIRE(run_until_programmed("post"));
  run_for(1min);
  CAF_CHECK(route_condition("post", "oke-gateway-api.jenyay.io/Proxied").status == truth::yes);
  CAF_CHECK(route_condition("cart", "oke-gateway-api.jenyay.io/Proxied").type.empty());
  const auto questions = wire.count("ask proxy");
  run_for(10min);
  CAF_CHECK_LESS_OR_EQUAL(wire.count("ask proxy") - questions, 2 * 10min / 15s);
  CAF_CHECK_EQUAL(writes(), write_list{});
}

CAF_TEST(a route is programmed only once each pod has loaded its generation) {
  add_proxied_route();
  go_live();
  CAF_CHECK(programmed("post").status == truth::yes);
  proxy.engines.at("proxy.1")->refuses = true;
  require_method("post", "PUT");
  after_each_step = [this] { CAF_REQUIRE(programmed("post").status != truth::yes); };
  run_for(5min);
  CAF_CHECK(programmed("post").reason == "Pending");

  after_each_step = [] {};
  proxy.engines.at("proxy.1")->refuses = false;
  CAF_CHECK(run_until_programmed("post"));
}

CAF_TEST(a route that HAProxy refuses says why and no other waits) {
  add_proxied_route();
  go_live();
  auto& refusals = proxy.engines.at("proxy.1")->refusals;
  refusals[kubernetes.find<http_route>(key("post"))->meta.uid] = "its backend: a reason";
  require_method("cart", "PUT");
  CAF_CHECK(run_until_programmed("cart"));
  CAF_CHECK_EQUAL(programmed("post").reason, "ProxyUnavailable");
  CAF_CHECK(programmed("post").message.ends_with("it cannot serve its backend: a reason"));
  refusals.clear();
  CAF_CHECK(run_until_programmed("post"));
}

CAF_TEST(status names a pod that does not answer) {
  go_live();
  wire.disturb("ask proxy.1", refused(fault::unavailable), 1000);
  add_proxied_route();
  run_for(1min);
  CAF_CHECK(programmed("post").status == truth::no);
  CAF_CHECK(programmed("post").message.starts_with("the fallback proxy at proxy.1 does not"));
  scale("proxy", 1);
  CAF_CHECK(run_until_programmed("post"));
}

CAF_TEST(with no pod of the proxy the rules on OCI keep serving) {
  add_proxied_route();
  go_live();
  expect_cart_served_throughout();
  scale("proxy", 0);
  run_for(5min);
  CAF_CHECK(programmed("post").reason == "ProxyUnavailable");
  CAF_CHECK(programmed("cart").status == truth::yes);
  scale("proxy", 2);
  CAF_CHECK(run_until_programmed("post"));
  CAF_CHECK_EQUAL(default_set().backends.size(), 2U);
}

CAF_TEST(a new leader writes nothing) {
  add_proxied_route();
  go_live();
  kill(*leader());
  start();
  run_for(10min);
  CAF_CHECK(leader() != nullptr);
  CAF_CHECK_EQUAL(writes(), write_list{});
  CAF_CHECK_EQUAL(wire.writes_to("kubernetes", mark), write_list{});
}

// -- The class's condition ------------------------------------------------------------------------

CAF_TEST(the proxy is in use until OCI has stopped sending to it) {
  const auto is_in_use = [this] {
    return rules::is_true(kubernetes.find<gateway_class>({"", "oci"})->conditions,
                          proxy_use_condition);
  };
  go_live();
  after_each_step = [&] { CAF_REQUIRE(is_in_use() || !default_set().tls); };
  kubernetes.edit<gateway_config>(
      key("web"), [](gateway_config& changed) { changed.settings.traffic.uses_fallback = false; });
  run_for(20min);
  after_each_step = [] {};
  CAF_CHECK(!is_in_use());
}

// A write to the class wakes the actors of all its routes.
CAF_TEST(one Gateway more among many leaves their class as it is) {
  for (int port = 81; port < 87; ++port)
    add_gateway("web" + std::to_string(port), id, port);
  go_live();
  const auto before = *kubernetes.find<gateway_class>({"", "oci"});
  add_gateway("another", id, 90);
  run_for(20min);
  CAF_CHECK(*kubernetes.find<gateway_class>({"", "oci"}) == before);
  const auto* const use = rules::find_condition(before.conditions, proxy_use_condition);
  CAF_REQUIRE(use != nullptr);
  CAF_CHECK(use->message.ends_with("/web84 and others"));
}

// -- The certificate ------------------------------------------------------------------------------

CAF_TEST(the Secret is made once and OCI trusts its authority) {
  start();
  go_live();
  CAF_CHECK_EQUAL(wire.count("store Secret"), 1);
  const auto& bundle = default_set().tls.value().certificate_name;
  CAF_CHECK_EQUAL(bundle, rules::names{}.authority_bundle(stored().authorities.pem));
}

CAF_TEST(the certificate is renewed with 30 days to go and with no write to OCI) {
  drift_interval = 0s;
  go_live();
  kubernetes.touch<secret>(proxy_key, [&](secret& aged) {
    aged.keys.value().expires_at = time.wall_clock() + 30 * day + 1h;
  });
  run_for(50min);
  CAF_CHECK_EQUAL(wire.count("store Secret"), 1);
  run_for(12h);
  CAF_CHECK_EQUAL(wire.count("store Secret"), 2);
  CAF_CHECK(stored().keys.value().expires_at > time.wall_clock() + 89 * day);
  CAF_CHECK_EQUAL(
      meter->values.at("troupe_proxy_certificate_expiry_timestamp_seconds shop/proxy").back(),
      to_seconds(stored().keys.value().expires_at.time_since_epoch()));
  CAF_CHECK_EQUAL(writes(), write_list{});
}

CAF_TEST(a Secret that is deleted or spoilt is put back with the same authority) {
  go_live();
  const auto authority = stored().authorities.pem;
  kubernetes.remove(secret::type, proxy_key);
  run_for(1min);
  CAF_REQUIRE(kubernetes.find<secret>(proxy_key) != nullptr);
  CAF_CHECK(stored().authorities.pem == authority);
  kubernetes.touch<secret>(proxy_key, [](secret& spoilt) { spoilt.authorities = {}; });
  run_for(1min);
  CAF_CHECK(stored().authorities.pem == authority);
  CAF_CHECK_EQUAL(writes(), write_list{});
}

// -- In the proxy ---------------------------------------------------------------------------------

CAF_TEST(the proxy follows routes and endpoints with no leader and writes nothing) {
  go_live();
  const auto controller = leader()->name;
  kill(*leader());
  add_proxied_route();
  scale("cart", 3);
  run_for(1min);
  const auto& plan = proxy.engines.at("proxy.0")->plan;
  CAF_CHECK_EQUAL(plan.tables.at(id)->ports.at(80).entries.size(), 2U);
  CAF_CHECK_EQUAL(plan.services.at(key("cart"))->ready.at(80).size(), 3U);
  for (const auto& each : wire.calls)
    if (each.replica != controller
        && (each.is_write || each.server != "kubernetes" || each.mentions("Secret")
            || each.mentions("Lease")))
      CAF_FAIL("the proxy made the call " << each.what);
}

CAF_TEST(a new pod loads nothing before it has the whole table) {
  add_proxied_route();
  go_live();
  for (const auto* late : {"list HTTPRoute", "list EndpointSlice", "list Gateway "}) {
    wire.disturb(late, {.back = 20s});
    const auto& pod = proxy.start_pod("proxy.2");
    const auto is_ready = [&] {
      const auto engine = pod.tree().actors().of_kind(engine_actor_kind);
      return !engine.empty() && engine.front().showing<loaded_debug_state>();
    };
    CAF_CHECK(!run_until(is_ready, 15s));
    CAF_REQUIRE(run_until(is_ready));
    const auto& first = proxy.engines.at("proxy.2")->first.value();
    CAF_CHECK_EQUAL(first.tables.at(id)->ports.at(80).entries.size(), 2U);
    CAF_CHECK_EQUAL(first.services.at(key("cart"))->ready.at(80).size(), 1U);
    kill(pod);
  }
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace fallback_suite
