#define CAF_SUITE listeners

#include "actors/rules/core/conditions.hpp"
#include "messages/kinds/backend_policy.hpp"
#include "messages/kinds/backend_tls_policy.hpp"
#include "messages/kinds/node.hpp"
#include "test/actors/adopted_shop.hpp"
#include "test/support/filters.hpp"

namespace listeners_suite {

using namespace troupe;
using namespace troupe::test;

namespace {

template <class T>
T named(const std::string& name) {
  T fresh;
  fresh.meta.key = shop::key(name);
  return fresh;
}

std::string reason_of(const std::vector<condition>& conditions, const char* type) {
  const auto* found = rules::find_condition(conditions, type);
  return found == nullptr ? "absent" : found->reason;
}

/// The Gateway also has an HTTPS listener, with the Secret `tls`.
struct secure_shop : adopted_shop {
  secure_shop() {
    put_certificate("tls", "first", time.wall_clock() + 2h);
    edit_gateway([](gateway& web) { web.listeners.push_back(https_listener("tls")); });
  }

  void edit_gateway(const std::function<void(gateway&)>& change) {
    kubernetes.edit<gateway>(key("web"), change);
  }

  void edit_rule(const std::string& name, const std::function<void(route_rule&)>& change) {
    kubernetes.edit<http_route>(key(name), [&](http_route& route) { change(route.rules[0]); });
  }

  void add_policy(const std::string& name = "policy") {
    if (!kubernetes.find<config_map>(key("ca"))) {
      auto bundle = named<config_map>("ca");
      bundle.authorities = {"authority", ""};
      kubernetes.create(bundle);
    }
    auto policy = named<backend_tls_policy>(name);
    policy.targets = {{key("cart")}};
    policy.authorities = {{{"", "ConfigMap"}, key("ca")}};
    policy.options = {{"oci.oraclecloud.com/backend-hostname-validation", "Disabled"}};
    kubernetes.create(policy);
  }

  /// It has a listener for `team.io` on port 443, and a route `team`.
  void add_listener_set() {
    put_certificate("team", "of the team");
    auto set = named<listener_set>("team");
    set.gateway_key = key("web");
    set.listeners = {https_listener("team", 443, "team.io")};
    set.listeners[0].set = key("team");
    kubernetes.create(set);
    add_route("team", "team", "cart");
    kubernetes.edit<http_route>(
        key("team"), [](http_route& route) { route.parents[0].type.kind = "ListenerSet"; });
  }

  void allow_listener_sets(namespace_filter::choice from = namespace_filter::choice::same) {
    edit_gateway([&](gateway& web) { web.listener_sets_from = {from}; });
  }

  const oci::configuration& config() const { return oci.at(id).config; }
  std::string shown(const std::string& host = "a.io") const {
    return oci.presenting(id, 443, host);
  }

  std::string listener_says(const char* type) const {
    return reason_of(kubernetes.find<gateway>(key("web"))->status.listeners.at(1).conditions, type);
  }

  std::string policy_says(const std::string& name = "policy") const {
    return reason_of(kubernetes.find<backend_tls_policy>(key(name))->status.at(0).conditions,
                     "Accepted");
  }

  /// Each without the name of what it changes.
  write_list kinds_of_writes() const {
    auto all = writes();
    for (auto& each : all)
      each.erase(each.rfind(' '));
    return all;
  }

  void expect_no_plaintext() {
    after_each_step = [this] { CAF_REQUIRE(!config().backend_sets.contains(set_of("cart"))); };
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(secure_shops, secure_shop)

CAF_TEST(a certificate is rotated by upload and switch and delete) {
  go_live();
  CAF_CHECK_EQUAL(shown(), "first");
  kubernetes.touch<secret>(key("tls"), [](secret& /*only its labels*/) {});
  run_for(2min);
  CAF_CHECK_EQUAL(writes(), write_list{});

  after_each_step = [this] {
    CAF_REQUIRE(!shown().empty() && listener_says("Programmed") == "Programmed");
  };
  put_certificate("tls", "second");
  run_for(5min);
  CAF_CHECK_EQUAL(kinds_of_writes(),
                  (write_list{"create certificate", "update listener", "delete certificate"}));
  CAF_CHECK_EQUAL(shown(), "second");
}

CAF_TEST(a bad Secret leaves the last good certificate serving even across a restart) {
  go_live();
  kubernetes.touch<secret>(key("tls"), [](secret& changed) { changed.keys.reset(); });
  run_for(2min);
  CAF_CHECK_EQUAL(listener_says("ResolvedRefs"), "InvalidCertificateRef");
  kubernetes.remove(secret::type, key("tls"));
  restart();
  run_for(5min);
  CAF_CHECK_EQUAL(writes(), write_list{});
  CAF_CHECK_EQUAL(listener_says("Programmed"), "Programmed");
}

CAF_TEST(a listener that is pointed at a Secret that is not issued keeps its certificate) {
  go_live();
  after_each_step = [this] { CAF_REQUIRE(shown() == "first"); };
  const object_ref missing{{"", "Secret"}, key("not-issued")};
  for (const auto& refs :
       {std::vector{missing, {{"", "Secret"}, key("tls")}}, std::vector{missing}}) {
    edit_gateway([&](gateway& web) { web.listeners[1].tls.certificates = refs; });
    run_for(2min);
    restart();
    run_for(2min);
    CAF_CHECK_EQUAL(listener_says("ResolvedRefs"), "InvalidCertificateRef");
    CAF_CHECK_EQUAL(listener_says("Programmed"), "Programmed");
  }
  after_each_step = [] {};
  put_certificate("not-issued", "issued");
  run_for(5min);
  CAF_CHECK_EQUAL(shown(), "issued");
}

CAF_TEST(a new listener is not given the certificate of its neighbour) {
  go_live();
  edit_gateway([](gateway& web) { web.listeners.push_back(https_listener("late", 443, "b.io")); });
  run_for(5min);
  const auto web = kubernetes.find<gateway>(key("web"));
  CAF_CHECK_EQUAL(reason_of(web->status.listeners.at(2).conditions, "Programmed"), "Invalid");
}

CAF_TEST(a restart while OCI is down changes the status of no listener) {
  go_live();
  const auto before = kubernetes.find<gateway>(key("web"))->status.listeners;
  wire.decide = [](const call& sent) {
    return sent.server == "oci" ? refused(fault::unavailable) : fate{};
  };
  restart();
  CAF_CHECK(!run_until(
      [&] { return kubernetes.find<gateway>(key("web"))->status.listeners != before; }, 10min));
  CAF_CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "CloudError");
}

CAF_TEST(a certificate that cannot be read goes on serving and holds up no route) {
  go_live();
  wire.disturb("get Secret", refused(fault::unavailable), 30);
  restart();
  add_route("new", "web", "cart");
  after_each_step = [this] { CAF_REQUIRE(shown() == "first"); };
  CAF_CHECK(run_until([&] { return !serving("new").empty(); }, 1min));
  CAF_CHECK_EQUAL(listener_says("ResolvedRefs"), "InvalidCertificateRef");
  CAF_CHECK(run_until([&] { return listener_says("ResolvedRefs") == "ResolvedRefs"; }));
}

CAF_TEST(a policy that cannot be read keeps its routes as they are and holds up no other) {
  add_policy();
  add_service("other");
  go_live();
  wire.disturb("get ConfigMap", refused(fault::unavailable), 1000);
  restart();
  add_route("new", "web", "other");
  after_each_step = [this] {
    CAF_REQUIRE(serving("cart") == pods_of("cart")
                && !config().backend_sets.contains(set_of("cart")));
  };
  CAF_CHECK(run_until([&] { return !serving("new").empty(); }, 2min));
  run_for(5min);
}

CAF_TEST(a listener that never had a certificate waits for its Secret) {
  kubernetes.remove(secret::type, key("tls"));
  go_live();
  CAF_CHECK_EQUAL(listener_says("Programmed"), "Invalid");
  put_certificate("tls", "late");
  run_for(5min);
  CAF_CHECK_EQUAL(shown(), "late");
  CAF_CHECK_EQUAL(listener_says("Programmed"), "Programmed");
}

CAF_TEST(expiry shows in status by the clock alone) {
  go_live();
  run_for(99min);
  CAF_CHECK_EQUAL(listener_says("ResolvedRefs"), "ResolvedRefs");
  run_for(2min);
  CAF_CHECK_EQUAL(listener_says("ResolvedRefs"), "InvalidCertificateRef");
  CAF_CHECK_EQUAL(writes(), write_list{});
}

CAF_TEST(the gauge of a certificate outlasts its expiry and goes with its listener) {
  const std::string own = "troupe_certificate_expiry_timestamp_seconds shop/web shop/tls";
  const std::string of_set = "troupe_certificate_expiry_timestamp_seconds shop/web shop/team";
  const auto first = kubernetes.find<secret>(key("tls"))->keys.value().expires_at;
  allow_listener_sets();
  add_listener_set();
  go_live();
  run_for(3h);
  CAF_REQUIRE_EQUAL(listener_says("ResolvedRefs"), "InvalidCertificateRef");
  CAF_CHECK_EQUAL(meter->values.at(own).back(), to_seconds(first.time_since_epoch()));

  put_certificate("tls", "second", first + 24h);
  run_for(1min);
  CAF_CHECK_EQUAL(meter->values.at(own).back(), to_seconds((first + 24h).time_since_epoch()));

  edit_gateway([](gateway& web) { web.listeners.pop_back(); });
  run_for(1min);
  CAF_CHECK(!meter->values.contains(own));
  CAF_CHECK(meter->values.contains(of_set));
  kubernetes.remove(gateway::type, key("web"));
  run_for(1s);
  CAF_CHECK(!meter->values.contains(of_set));
}

CAF_TEST(a Gateway is not Programmed until OCI has the protocol that it chooses) {
  go_live();
  for (const std::string protocol : {"HTTP2", "HTTP", "GRPC"}) {
    edit_gateway([&](gateway& web) {
      web.listeners[1].tls.options.clear();
      if (protocol != "HTTP")
        web.listeners[1].tls.options["oke-gateway-api.jenyay.io/protocol"] = protocol;
    });
    CAF_REQUIRE(
        run_until([&] { return gateway_condition("web", "Programmed").status == truth::yes; }));
    CAF_CHECK_EQUAL(config().listeners.at("troupe_http_443").protocol, protocol);
    run_for(5min);
  }
}

CAF_TEST(a restart writes nothing with every feature in use) {
  add_policy();
  add_listener_set();
  allow_listener_sets();
  put_certificate("grpc", "for calls");
  edit_gateway([](gateway& web) { web.listeners.push_back(https_listener("grpc", 8443)); });
  for (const std::string name : {"moved", "edited", "split", "suspended"}) {
    add_service(name, 3);
    add_route(name, "web", name);
    kubernetes.edit<http_route>(key(name), [&](http_route& route) {
      route.parents[0].section_name = "http";
      route.hostnames = {name == "suspended" ? "split.io" : name + ".io"};
    });
  }
  kubernetes.edit<http_route>(
      key("cart"), [](http_route& route) { route.parents = {{.key = {"", "web"}, .port = 443}}; });
  edit_rule("moved",
            [](route_rule& rule) { rule = {rule.matches, {}, {request_redirect{"https"}}}; });
  for (const auto* name : {"edited", "suspended"})
    edit_rule(name,
              [](route_rule& rule) { rule.filters = {on_request({.removed = {"X-Debug"}})}; });
  edit_rule("split", [](route_rule& rule) {
    rule.backends.push_back({{{"", "Service"}, key("moved")}, 80, 9});
  });
  auto calls = named<grpc_route>("cart");
  calls.parents = {{.key = {"", "web"}, .port = 8443}};
  calls.rules = kubernetes.find<http_route>(key("cart"))->rules;
  kubernetes.create(calls);

  start();
  run_for(20min);
  for (const auto* name : {"cart", "team", "moved", "edited", "split"})
    CAF_CHECK(route_condition(name, "Programmed").status == truth::yes);
  CAF_CHECK(route_condition("suspended", "Programmed").reason == "Suspended");
  CAF_CHECK_EQUAL(config().listeners.at("troupe_http_8443").protocol, "GRPC");
  mark = wire.calls.size();
  for (int restarts = 0; restarts < 10; ++restarts) {
    restart();
    run_for(2min);
  }
  CAF_CHECK_EQUAL(writes(), write_list{});
  CAF_CHECK_EQUAL(wire.writes_to("kubernetes", mark), write_list{});
}

CAF_TEST(a restart leaves the status of policies alone though a route reports in their midst) {
  add_policy();
  auto tuning = named<backend_policy>("tuning");
  tuning.targets = {{key("cart")}};
  kubernetes.create(tuning);
  go_live();
  CAF_REQUIRE_EQUAL(kubernetes.find<backend_policy>(key("tuning"))->status.size(), 1U);

  // The policies start under a leader and find no report. It comes while they wait for TLSRoutes.
  terminate(*replicas.front());
  run_for(1min);
  wire.disturb("list Backend", {.back = 5s}, 2);
  wire.disturb("list HTTPRoute", {.back = 10s});
  wire.disturb("list TLSRoute", {.back = 15s});
  start();
  run_for(2min);
  CAF_CHECK_EQUAL(wire.writes_to("kubernetes", mark), write_list{});
}

CAF_TEST(a route waits for the report of its policy and is never sent in the clear) {
  add_policy();
  wire.disturb("get ConfigMap", refused(fault::unavailable), 6);
  expect_no_plaintext();
  go_live();
  CAF_CHECK_GREATER(wire.count("get ConfigMap"), 6);
  CAF_CHECK_EQUAL(policy_says(), "Accepted");

  wire.disturb("get ConfigMap", refused(fault::unavailable), 6);
  restart();
  run_for(20min);
  CAF_CHECK_EQUAL(writes(), write_list{});
}

CAF_TEST(a policy that loses its authority closes the route) {
  add_policy();
  go_live();
  expect_no_plaintext();
  kubernetes.remove(config_map::type, key("ca"));
  run_for(5min);
  CAF_CHECK_EQUAL(policy_says(), "NoValidCACertificate");
  CAF_CHECK(route_condition("cart", "ResolvedRefs").reason == "InvalidBackendTLSPolicy");
  CAF_CHECK(serving("cart").empty());
}

CAF_TEST(a conflicted policy takes over and the last to go takes the CA bundle with it) {
  add_policy();
  go_live();
  add_policy("younger");
  run_for(1min);
  CAF_CHECK_EQUAL(policy_says("younger"), "Conflicted");
  expect_cart_served_throughout();
  kubernetes.remove(backend_tls_policy::type, key("policy"));
  run_for(5min);
  CAF_CHECK_EQUAL(policy_says("younger"), "Accepted");
  CAF_CHECK_EQUAL(writes(), write_list{});
  CAF_CHECK_EQUAL(config().certificates.size(), 2U);
  kubernetes.remove(backend_tls_policy::type, key("younger"));
  run_for(5min);
  CAF_CHECK_EQUAL(config().certificates.size(), 1U);
  CAF_CHECK(!config().backend_sets.at(set_of("cart")).tls);
}

CAF_TEST(a ListenerSet is served only while its Gateway allows it) {
  const auto set_says = [this](const char* type) {
    return reason_of(kubernetes.find<listener_set>(key("team"))->status.conditions, type);
  };
  add_listener_set();
  go_live();
  const auto before = config();
  CAF_CHECK_EQUAL(set_says("Accepted"), "NotAllowed");

  allow_listener_sets();
  CAF_REQUIRE(run_until_programmed("team"));
  run_for(1min);
  CAF_CHECK_EQUAL(set_says("Programmed"), "Programmed");
  CAF_CHECK_EQUAL(shown("team.io"), "of the team");
  CAF_CHECK(kubernetes.find<gateway>(key("web"))->status.attached_listener_sets == 1);
  CAF_CHECK(kubernetes.find<listener_set>(key("team"))->status.listeners.at(0).attached_routes
            == 1);

  allow_listener_sets(namespace_filter::choice::none);
  run_for(5min);
  CAF_CHECK_EQUAL(set_says("Accepted"), "NotAllowed");
  CAF_CHECK(config() == before);
}

CAF_TEST(node ports follow the nodes and outlast a broken config as do raised limits) {
  for (const std::string name : {"a", "b"}) {
    cluster_node node;
    node.meta.key.name = node.address = name;
    node.is_ready = true;
    kubernetes.create(node);
  }
  kubernetes.edit<service>(key("cart"), [](service& cart) { cart.ports[0].node_port = 30080; });
  kubernetes.edit<gateway_config>(key("web"), [](gateway_config& own) {
    own.settings.traffic = {"NodePort", limit_overrides{{"listeners", 2}}};
  });
  oci.limits.listeners = 1;
  start();
  oci.limits.listeners = 2;
  run_for(10min);
  CAF_CHECK((serving("cart") == std::set<std::string>{"a", "b"}));
  CAF_CHECK_EQUAL(shown(), "first");

  mark = wire.calls.size();
  kubernetes.remove(gateway_config::type, key("web"));
  oci.limits.listeners = 1;
  restart();
  oci.limits.listeners = 2;
  run_for(5min);
  CAF_CHECK_EQUAL(writes(), write_list{});
  kubernetes.touch<cluster_node>({"", "b"}, [](cluster_node& node) { node.is_excluded = true; });
  run_for(1min);
  CAF_CHECK(serving("cart") == std::set<std::string>{"a"});
}

CAF_TEST(a reserved address is used at creation and any other is refused) {
  oci.reserved_ips["192.0.2.77"] = {"ocid1.publicip.a"};
  for (const std::string address : {"192.0.2.77", "192.0.2.78"}) {
    add_gateway(address);
    kubernetes.edit<gateway>(key(address),
                             [&](gateway& each) { each.addresses = {{"IPAddress", address}}; });
  }
  go_live();
  CAF_CHECK(gateway_condition("192.0.2.77", "Programmed").status == truth::yes);
  CAF_CHECK(oci.at(load_balancer_of("192.0.2.77")).addresses == write_list{"192.0.2.77"});
  CAF_CHECK(gateway_condition("192.0.2.78", "Programmed").reason == "AddressNotUsable");
  CAF_CHECK(load_balancer_of("192.0.2.78").empty());
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace listeners_suite
