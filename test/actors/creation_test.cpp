// What a new load balancer is created with, and how soon a new Gateway answers.

#define CAF_SUITE creation
#include "test/support/testing.hpp"

#include "test/actors/guarded_shop.hpp"
#include "test/actors/opening_shop.hpp"

namespace creation_suite {

using namespace troupe;
using namespace troupe::test;
using namespace troupe::testing;

namespace {

struct checked_opening : opening_shop {
  checked_opening() = default;
  checked_opening(const checked_opening&) = delete;
  ~checked_opening() { CAF_CHECK_EQUAL(oci.violations, strings{}); }

  /// Returns how many writes OCI had been sent by then.
  std::size_t run_until_answered() {
    CAF_REQUIRE(run_until([&] { return why_unanswered().empty(); }));
    return wire.writes_to("oci").size();
  }

  /// Returns what the load balancer came with.
  oci::configuration run_until_created() {
    CAF_REQUIRE(run_until([&] { return !oci.live().empty(); }));
    return oci.live().front().config;
  }

  /// The controller and the proxy are running before the Gateway is applied.
  void install_first() {
    const auto web = kubernetes.lose<gateway>(key("web"));
    start();
    run_for(5min);
    kubernetes.create(web);
  }

  void expect_answers_from_now_on() {
    after_each_step = [this] {
      if (const auto why = why_unanswered(); !why.empty())
        CAF_FAIL("a request fails: " << why);
    };
  }

  bool has_written(const std::string& start) const {
    return std::ranges::any_of(wire.writes_to("oci"),
                               [&](const auto& each) { return each.starts_with(start); });
  }

  void use_protected_pods() {
    add_neighbours(2, {true, 120s});
    routes.insert(routes.end(), {"app0", "app1"});
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(creation_tests, checked_opening)

CAF_TEST(24 routes and 5 certificates answer within three writes and nothing is made twice) {
  add_routes(23);
  install_first();
  CAF_CHECK_LESS_OR_EQUAL(run_until_answered(), 3U);
  expect_answers_from_now_on();
  CAF_REQUIRE(run_until([&] { return has_address(); }));
  CAF_CHECK_LESS_OR_EQUAL(wire.writes_to("oci").size(), 4U);
  run_for(10min);
  // The creation, a policy for each port, and then each listener once.
  CHECK_EQUAL(wire.writes_to("oci").size(), 1U + 2U + 6U);
  CHECK_EQUAL(wire.count("update listener"), 6);
  restart();
  expect_rest();
}

CAF_TEST(so they do when the proxy is installed at the same time) {
  start();
  CAF_CHECK(run_until_created().backend_sets.at("troupe_default").backends.empty());
  CAF_CHECK_LESS_OR_EQUAL(run_until_answered(), 3U);
  expect_answers_from_now_on();
  run_for(10min);
  CAF_CHECK(!has_written("delete"));
}

CAF_TEST(Secrets that come a moment after the Gateway are in the create call) {
  kubernetes.remove(secret::type, key("host0"));
  install_first();
  run_for(2s);
  put_certificate("host0", "host0");
  CHECK_EQUAL(run_until_created().listeners.size(), 6U);
}

CAF_TEST(a Secret that never comes holds up only its own host) {
  kubernetes.remove(secret::type, key("host3"));
  hosts.pop_back();
  install_first();
  const auto applied_at = time.now();
  CHECK_EQUAL(run_until_created().listeners.size(), 5U);
  CAF_CHECK(time.now() - applied_at < 10s);
  CAF_CHECK_LESS_OR_EQUAL(run_until_answered(), 3U);
}

CAF_TEST(the address shows while rules are still moving to OCI and no request fails) {
  use_protected_pods();
  install_first();
  CAF_CHECK_LESS_OR_EQUAL(run_until_answered(), 3U);
  expect_answers_from_now_on();
  CAF_REQUIRE(run_until([&] { return has_address(); }));
  CAF_CHECK(!is_direct("app0"));
  run_for(10min);
  CAF_CHECK(are_neighbours_direct());
  CAF_CHECK(!has_written("create backend set"));
}

CAF_TEST(a route is not Programmed by a policy that its listener has yet to be given) {
  configure([](traffic_settings& traffic) { traffic.placement = "Direct"; });
  attach("cart", "http");
  install_first();
  // Each listener's write is lost, and the proxy cannot be reached.
  wire.decide = [](const call& sent) {
    return sent.mentions("update listener") ? refused(fault::conflict) : fate{};
  };
  oci.health = [](const auto&, const oci::backend_id& backend) {
    return backend.address.starts_with("proxy") ? "CRITICAL" : "OK";
  };
  run_for(10min);
  CAF_REQUIRE(has_written("create routing policy troupe_http_80"));
  CAF_CHECK(route_condition("cart", "Programmed").status != truth::yes);
}

CAF_TEST(a route that comes during the creation still gets its port passed through) {
  install_first();
  run_until_created();
  add<grpc_route>("calls", "tls");
  run_for(15min);
  id = load_balancer_of("web");
  CAF_CHECK(passes(443));
  CHECK_EQUAL(status_of<grpc_route>("calls").reason, "Programmed");
}

CAF_TEST(but not at the cost of requests once the address is known) {
  install_first();
  CAF_REQUIRE(run_until([&] { return has_address(); }));
  expect_answers_from_now_on();
  add<grpc_route>("calls", "tls");
  run_for(15min);
}

CAF_TEST(ports that are passed through need one more write each) {
  end_at("Proxy");
  install_first();
  CHECK_EQUAL(run_until_created().listeners.at("troupe_http_443").proxy_protocol, 2);
  run_for(10min);
  id = load_balancer_of("web");
  CHECK_EQUAL(failure_message(), "");
  CAF_CHECK(shown() == chains{"first"});
  CHECK_EQUAL(wire.count("update backend set"), 2);
  CAF_CHECK(!has_written("create listener"));
}

CAF_TEST(a network load balancer comes with its listeners and backends) {
  use_network_class();
  configure([](traffic_settings& traffic) { traffic.placement = "Direct"; });
  edit_web([](gateway& web) { web.listeners = {{.name = "db", .port = 5432, .protocol = "TCP"}}; });
  add<tcp_route>("db", "db");
  install_first();
  run_for(10min);
  CHECK_EQUAL(status_of<tcp_route>("db").reason, "Programmed");
  CHECK_EQUAL(wire.writes_to("oci").size(), 1U);
}

CAF_TEST(without the proxy only the policies and the listeners are left to write) {
  configure([](traffic_settings& traffic) { traffic.uses_fallback = false; });
  install_first();
  CAF_CHECK(run_until_created().listeners.empty());
  run_for(10min);
  CHECK_EQUAL(serving("cart"), pods_of("cart"));
  CHECK_EQUAL(wire.writes_to("oci").size(), 1U + 2U + 6U);
}

// -- What OCI refuses -----------------------------------------------------------------------------

CAF_TEST(if OCI refuses the children it is made bare and its listeners come first) {
  oci.refuses_children = true;
  use_protected_pods();
  install_first();
  run_until_answered();
  CHECK_EQUAL(wire.count("create load balancer"), 2);
  CAF_CHECK(!has_written("create backend set troupe_app"));
  expect_answers_from_now_on();
  run_for(10min);
  CAF_CHECK(are_neighbours_direct());
  CHECK_EQUAL(oci.live().size(), 1U);
}

CAF_TEST(it is made bare too if OCI only ever answers 500 to the children) {
  install_first();
  wire.disturb("create load balancer", refused(fault::unavailable), 3);
  CAF_CHECK(run_until_created().listeners.empty());
}

CAF_TEST(one that ends FAILED with its children is deleted even by the next leader) {
  oci.dooms = [](const oci::write* change) { return change == nullptr; };
  install_first();
  const auto failed = run_until_created();
  oci.dooms = [](const oci::write*) { return false; };
  const auto failed_id = oci.live().front().id;
  kill(*leader());
  run_for(2min);
  start();
  after_each_step = [&] { CAF_REQUIRE(!is_believed(mark_in(failed))); };
  run_until_answered();
  CAF_CHECK(oci.at(failed_id).state == oci::lifecycle::deleted);
  CHECK_EQUAL(oci.live().size(), 1U);
  CAF_CHECK(has_written("create certificate"));
}

CAF_TEST(a repeat that has other children leaves no second one whatever OCI makes of it) {
  using enum fake_cloud::repeat;
  for (const auto fate : {gets_first_answer, is_refused, makes_another}) {
    opening_shop other;
    other.oci.changed_repeat = fate;
    other.oci.list_lag = 40s;
    other.wire.disturb("create load balancer", {.loses_reply = true});
    other.start();
    CAF_REQUIRE(other.run_until([&] { return !other.oci.live().empty(); }));
    other.restart();
    CAF_REQUIRE(other.run_until([&] { return other.why_unanswered().empty(); }));
    CAF_CHECK_GREATER(other.wire.count("create load balancer"), 1);
    other.run_for(10min);
    CHECK_EQUAL(other.oci.live().size(), 1U);
  }
}

CAF_TEST(a subnet that cannot be read for a moment does not make it bare) {
  install_first();
  wire.disturb("read subnet", refused(fault::throttled), 2);
  CHECK_EQUAL(run_until_created().listeners.size(), 6U);
}

CAF_TEST(one that can never be read does) {
  install_first();
  wire.disturb("read subnet", refused(fault::unavailable), 1000);
  CAF_CHECK(run_until_created().listeners.empty());
}

CAF_TEST(it is made bare after half a minute if a Service never reports) {
  wire.disturb("list EndpointSlice", refused(fault::unavailable), 1000);
  start();
  const auto began = time.now();
  CAF_CHECK(run_until_created().listeners.empty());
  CAF_CHECK(time.now() - began >= 30s && time.now() - began < 1min);
}

// -- Protection -----------------------------------------------------------------------------------

CAF_TEST(listeners come with their source ranges and their check of clients) {
  configure([](traffic_settings& traffic) { traffic.source_ranges = strings{"198.18.7.0/24"}; });
  demand_client_certificates();
  install_first();
  const auto first = run_until_created();
  CHECK_EQUAL(first.listeners.size(), 6U);
  for (const auto& [name, listener] : first.listeners) {
    const auto ranges = rules::names{}.policy_rule_set(listener.port);
    CAF_CHECK(listener.rule_sets.contains(ranges));
    CHECK_EQUAL(first.rule_sets.at(ranges).rules.allowed_sources.size(), 1U);
    CAF_CHECK(listener.port == 80 || listener.tls.value().verify_depth > 0);
  }
}

CAF_TEST(a TCP port does not open before a policy that comes a moment after its Gateway) {
  configure([](traffic_settings& traffic) { traffic.placement = "Direct"; });
  edit_web([](gateway& web) { web.listeners = {{.name = "db", .port = 5432, .protocol = "TCP"}}; });
  add<tcp_route>("db", "db");
  install_first();
  run_for(1800ms);
  kubernetes.create(guarded_shop::for_office(guarded_shop::on_gateway()));
  for (const auto& [name, set] : run_until_created().backend_sets)
    for (const auto& each : set.backends)
      CAF_CHECK(each.address.starts_with("proxy"));
}

CAF_TEST(the address does not show while an authoriser fails every request) {
  add_service("auth");
  proxy.reaches = [](const std::string& address) { return !address.starts_with("auth"); };
  auto policy = guarded_shop::for_office(guarded_shop::on_route("cart"));
  policy.auth = guarded_shop::by_service();
  kubernetes.create(policy);
  install_first();
  run_for(10min);
  CHECK_CONTAINS(route_condition("cart", "Programmed").message, "admits no one");
  CAF_CHECK(!has_address());
}

CAF_TEST(no listener opens before the firewall is in place) {
  configure([](traffic_settings& traffic) { traffic.waf_policy_id = "ocid1.waf.strict"; });
  install_first();
  wire.decide = [](const call& sent) {
    return sent.server == "edge" ? refused(fault::not_found) : fate{};
  };
  after_each_step = [&] {
    for (const auto& each : oci.live())
      CAF_REQUIRE(each.config.listeners.empty() || !edge.firewalls.empty());
  };
  run_for(10min);
  CHECK_CONTAINS(gateway_condition("web", "Programmed").message, "to manage waf-family");
  wire.decide = [](const call&) { return fate{}; };
  run_until_answered();
}

CAF_TEST(a copy of a load balancer gets a mark of its own and takes nothing from the original) {
  install_first();
  run_for(10min);
  const auto original = load_balancer_of("web");
  const auto copy = oci.add(oci.at(original).config);
  oci.tamper(copy, [&](oci::load_balancer& state) { state.tags = oci.at(original).tags; });
  add_gateway("copy", copy);
  add_route("other", "copy", "cart");
  const auto digest = rules::digest_of_mark(mark_in(oci.at(original).config));
  after_each_step = [&] {
    const auto grants = kubernetes.find<config_map>(fake_proxy::key)->grants.value();
    CAF_REQUIRE(grants.at(original).marks.contains(digest));
    CAF_REQUIRE(!find_or_empty(grants, copy).marks.contains(digest));
  };
  run_for(15min);
  CAF_CHECK(mark_in(oci.at(copy).config).starts_with(copy + ":80:"));
  CHECK_EQUAL(proxy.failure_in(copy, "other"), "");
}

// -- Adoption -------------------------------------------------------------------------------------

CAF_TEST(on an adopted one the listeners come before direct rules) {
  kubernetes.edit<gateway_config>(key("defaults"), [&](gateway_config& config) {
    config.settings = {.load_balancer_id = oci.add()};
  });
  use_protected_pods();
  install_first();
  // The tag, the proxy's bundle and set, and the port's rule set, policy and listener.
  CAF_REQUIRE(run_until([&] { return proxy.failure_in(oci.live().front().id, "app0").empty(); }));
  CAF_CHECK_LESS_OR_EQUAL(wire.writes_to("oci").size(), 7U);
  run_until_answered();
  CAF_CHECK_LESS_OR_EQUAL(wire.count("create backend set troupe_app"), 1);
  expect_answers_from_now_on();
  run_for(10min);
  CAF_CHECK(are_neighbours_direct());
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace creation_suite
