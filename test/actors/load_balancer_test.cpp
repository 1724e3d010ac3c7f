#define CAF_SUITE load_balancer
#include "test/support/testing.hpp"

#include "test/actors/world/shop.hpp"

using namespace troupe;
using namespace troupe::test;

namespace {

using write_list = std::vector<std::string>;

/// A Gateway `web` on an adopted load balancer, with a route `cart` to the Service `cart`.
struct adopted_shop : shop {
  adopted_shop() {
    add_gateway("web", id);
    add_service("cart");
    add_route("cart", "web", "cart");
  }

  adopted_shop(const adopted_shop&) = delete;
  ~adopted_shop() { CAF_CHECK_EQUAL(oci.violations, write_list{}); }

  void go_live() {
    start();
    run_for(20min);
    CAF_REQUIRE_EQUAL(serving("cart"), pods_of("cart"));
    mark = wire.calls.size();
  }

  void restart() {
    kill(*replicas.front());
    start();
  }

  write_list writes() const { return wire.writes_to("oci", mark); }
  static std::string set_of(const std::string& name) {
    return rules::names{}.backend_set({key(name), 80});
  }

  void expect_cart_served_throughout() {
    after_each_step = [this] { CAF_REQUIRE(!serving("cart").empty()); };
  }

  std::string id = oci.add();
  std::size_t mark = 0;
};

const std::string policy_update = "update routing policy troupe_http_80";

} // namespace

CAF_TEST_FIXTURE_SCOPE(load_balancer_tests, adopted_shop)

CAF_TEST(45 routes to 15 Services cost 18 writes and a restart costs none) {
  for (int index = 1; index < 15; ++index)
    add_service("service-" + std::to_string(index));
  for (int index = 1; index < 45; ++index)
    add_route("route-" + std::to_string(index), "web",
              "service-" + std::to_string(1 + (index % 14)));
  go_live();
  CAF_CHECK_EQUAL(wire.writes_to("oci").size(), 18U);
  CAF_CHECK_EQUAL(route_condition("route-44", "Programmed").reason, "Programmed");

  restart();
  run_for(10min);
  CAF_CHECK_EQUAL(writes(), write_list{});
  CAF_CHECK_EQUAL(wire.writes_to("kubernetes", mark), write_list{});
}

CAF_TEST(a route is Programmed only when it is served) {
  start();
  CAF_REQUIRE(run_until_programmed("cart"));
  CAF_CHECK_EQUAL(serving("cart"), pods_of("cart"));
  scale("cart", 0);
  run_for(1min);
  CAF_CHECK_EQUAL(route_condition("cart", "Programmed").reason, "NoReadyEndpoints");
}

CAF_TEST(at rest it reads once per drift interval and repairs what it finds) {
  go_live();
  const auto before = wire.count("read load balancer");
  run_for(10min);
  CAF_CHECK_GREATER_OR_EQUAL(wire.count("read load balancer") - before, 9);
  CAF_CHECK_LESS_OR_EQUAL(wire.count("read load balancer") - before, 10);
  CAF_CHECK_EQUAL(writes(), write_list{});

  oci.tamper(id, [](oci::load_balancer& state) { state.config.listeners.clear(); });
  run_for(80s);
  CAF_CHECK_EQUAL(writes(), write_list{"create listener troupe_http_80"});
}

CAF_TEST(an idle load balancer writes at once and what comes meanwhile merges) {
  go_live();
  scale("cart", 2);
  run_for(10ms);
  CAF_CHECK_EQUAL(writes().size(), 1U);
  for (int pods = 3; pods <= 51; ++pods) {
    scale("cart", pods);
    run_for(100ms);
  }
  run_for(5min);
  CAF_CHECK_EQUAL(writes().size(), 2U);
  CAF_CHECK_EQUAL(serving("cart").size(), 51U);
}

CAF_TEST(metrics count the wait behind another write and ignore drift) {
  go_live();
  meter->values.clear();
  scale("cart", 3);
  run_for(5s);
  add_route("basket", "web", "cart");
  run_for(2min);
  oci.tamper(id, [](oci::load_balancer& state) { state.config.listeners.clear(); });
  run_for(2min);

  CAF_CHECK_EQUAL(meter->values["troupe_changes_per_write"], (std::vector{2.0, 1.0, 1.0}));
  const auto route_waits = meter->values["troupe_change_to_programmed_seconds route"];
  CAF_REQUIRE_EQUAL(route_waits.size(), 1U);
  CAF_CHECK(route_waits[0] >= 25 && route_waits[0] <= 28);
  CAF_CHECK_EQUAL(meter->values["troupe_change_to_programmed_seconds endpoints"].size(), 1U);
  const auto backends = "troupe_load_balancer_slots_used backends " + id;
  CAF_CHECK_EQUAL(meter->values[backends].back(), 3.0);

  kubernetes.remove(gateway::type, key("web"));
  run_for(5min);
  CAF_CHECK(!meter->values.contains(backends));
}

CAF_TEST(an endpoint change wakes no route) {
  go_live();
  const auto before = replicas.front()->actor("HTTPRoute/shop/cart").reconciles;
  scale("cart", 3);
  run_for(1min);
  CAF_CHECK_EQUAL(serving("cart").size(), 3U);
  CAF_CHECK_EQUAL(replicas.front()->actor("HTTPRoute/shop/cart").reconciles, before);
}

CAF_TEST(endpoint changes go first without starving the rest) {
  go_live();
  scale("cart", 2);
  run_for(1s);
  add_route("basket", "web", "cart");
  for (int pods = 3; pods < 30; ++pods) {
    scale("cart", pods);
    run_for(5s);
  }
  const auto refill = "update backend set " + set_of("cart");
  auto made = writes();
  made.resize(6);
  CAF_CHECK_EQUAL(made, (write_list{refill, refill, refill, refill, policy_update, refill}));
}

CAF_TEST(pointing a route elsewhere fills then switches then deletes) {
  go_live();
  expect_cart_served_throughout();
  add_service("next");
  run_for(1s);
  point_route("cart", "next");
  run_for(5min);
  CAF_CHECK_EQUAL(writes(), (write_list{"create backend set " + set_of("next"), policy_update,
                                        "delete backend set " + set_of("cart")}));
}

CAF_TEST(at the slot limit it frees a slot first and says so) {
  oci.limits.backend_sets = 2;
  add_service("next");
  go_live();
  point_route("cart", "next");
  run_for(5s);
  CAF_CHECK_EQUAL(route_condition("cart", "Programmed").reason, "FreeingSlot");
  run_for(5min);
  CAF_CHECK_EQUAL(writes(), (write_list{policy_update, "delete backend set " + set_of("cart"),
                                        "create backend set " + set_of("next"), policy_update}));
  CAF_CHECK_EQUAL(serving("cart"), pods_of("next"));
}

CAF_TEST(the newest route is refused at a limit and admitted when room appears) {
  oci.limits.backend_sets = 2;
  add_service("next");
  go_live();
  add_route("a-newcomer", "web", "next");
  run_for(1min);
  CAF_CHECK_EQUAL(route_condition("a-newcomer", "Accepted").reason, "LimitExceeded");
  CAF_CHECK_EQUAL(writes(), write_list{});

  mark = wire.calls.size();
  restart();
  run_for(1min);
  CAF_CHECK_EQUAL(wire.writes_to("kubernetes", mark), write_list{});

  kubernetes.remove(http_route::type, key("cart"));
  CAF_CHECK(run_until_programmed("a-newcomer"));
}

CAF_TEST(sets that a borrowed policy holds on to count against the limit) {
  oci.limits.backend_sets = 2;
  go_live();
  oci.tamper(id, [](oci::load_balancer& state) {
    state.config.listeners["theirs"] = {"theirs", 22, "troupe_default", "troupe_http_80"};
  });
  kubernetes.edit<gateway>(key("web"), [](gateway& changed) { changed.listeners[0].port = 81; });
  run_for(5min);
  add_service("next");
  kubernetes.remove(http_route::type, key("cart"));
  add_route("next", "web", "next");
  run_for(5min);
  CAF_CHECK_EQUAL(route_condition("next", "Accepted").reason, "LimitExceeded");
}

CAF_TEST(a rule whose Service has gone stays and leads nowhere) {
  go_live();
  kubernetes.remove(service::type, key("cart"));
  run_for(5min);
  const auto& rules = oci.at(id).config.policies.at("troupe_http_80").rules;
  CAF_CHECK_EQUAL(rules::owner_of(rules.at(0)), rules::tag_of(key("cart")));
  CAF_CHECK_EQUAL(rules.at(0).backend_set, "troupe_default");
  CAF_CHECK_EQUAL(route_condition("cart", "ResolvedRefs").reason, "BackendNotFound");
}

CAF_TEST(nothing is replaced while a kind is unlisted) {
  go_live();
  expect_cart_served_throughout();
  for (const auto* kind : {"HTTPRoute", "Service", "EndpointSlice", "Namespace", "GatewayConfig"}) {
    wire.disturb(std::string{"list "} + kind, refused(fault::denied), 8);
    restart();
    run_for(10min);
  }
  CAF_CHECK_EQUAL(writes(), write_list{});
}

CAF_TEST(a route that has not reported is waited for by name) {
  go_live();
  wire.disturb("list Service", refused(fault::denied), 1000);
  restart();
  run_for(1min);
  const auto facts = replicas.front()->actor("LoadBalancer/" + id);
  CAF_CHECK_EQUAL(facts.timeline.back().outcome, "waiting for HTTPRoute shop/cart to report");
}

CAF_TEST(the last report of a route that crashes for good stands) {
  go_live();
  expect_cart_served_throughout();
  crashes = [](const auto&, const auto& actor) { return actor == "HTTPRoute/shop/cart"; };
  kubernetes.touch<http_route>(key("cart"), [](auto&) {});
  run_for(1min);
  CAF_REQUIRE(replicas.front()->actor("HTTPRoute/shop/cart").state == actor_state::quarantined);
  scale("cart", 2);
  run_for(1min);
  CAF_CHECK_EQUAL(serving("cart"), pods_of("cart"));
}

CAF_TEST(one quarantined before it reported keeps what OCI holds and blocks no one) {
  add_gateway("other", id, 8080);
  go_live();
  expect_cart_served_throughout();
  int round = 0;
  for (const std::string victim :
       {"HTTPRoute/shop/cart", "Service/shop/cart", "Gateway/shop/web"}) {
    crashes = [&](const auto&, const auto& actor) { return actor == victim; };
    restart();
    const auto name = "new-" + std::to_string(++round);
    add_service(name);
    add_route(name, victim.starts_with("Gateway") ? "other" : "web", name);
    CAF_CHECK(run_until_programmed(name));
    run_for(2min);
  }
}

CAF_TEST(a 404 or 409 or 412 is read again without a word in status) {
  go_live();
  for (const auto kind : {fault::not_found, fault::conflict}) {
    wire.disturb("update backend set", refused(kind), 2);
    scale("cart", 2 + static_cast<int>(kind));
    run_for(20s);
    CAF_CHECK_EQUAL(serving("cart"), pods_of("cart"));
  }
  CAF_CHECK_EQUAL(wire.writes_to("kubernetes", mark), write_list{});
}

CAF_TEST(a minute of 429 is met with backoff and shown in status) {
  go_live();
  const auto until = time.now() + 1min;
  wire.decide = [&](const call& sent) {
    return sent.server == "oci" && sent.is_write && time.now() < until
               ? refused(fault::throttled, "slow down")
               : fate{};
  };
  for (int pods = 2; pods < 60; ++pods) {
    scale("cart", pods);
    run_for(1s);
  }
  CAF_CHECK_LESS_OR_EQUAL(writes().size(), 6U);
  CAF_CHECK(
      gateway_condition("web", "Programmed").message.ends_with("slow down (request id request-1)"));
  run_for(3min);
  CAF_CHECK_EQUAL(serving("cart"), pods_of("cart"));
  CAF_CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "Programmed");
}

CAF_TEST(a write whose reply is lost is waited out and not repeated) {
  go_live();
  wire.disturb("update backend set", {.loses_reply = true});
  scale("cart", 2);
  run_for(2min);
  CAF_CHECK_EQUAL(writes().size(), 1U);
  CAF_CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "Programmed");
}

CAF_TEST(a new leader waits out the work request of the old one) {
  oci.write_time = 1min;
  go_live();
  start();
  scale("cart", 2);
  run_for(1s);
  kill(*leader());
  scale("cart", 3);
  run_for(5min);
  CAF_CHECK_EQUAL(writes().size(), 2U);
  CAF_CHECK_EQUAL(serving("cart"), pods_of("cart"));
}

CAF_TEST(a leader that loses the lease and wins it back reads OCI again) {
  drift_interval = 0s;
  go_live();
  const auto reads = wire.count("read load balancer");
  wire.disturb("Lease", refused(fault::unreachable), 10);
  run_for(15s);
  CAF_CHECK(!meter->values.contains("troupe_load_balancer_slots_used backends " + id));
  run_for(1min);
  CAF_CHECK_EQUAL(wire.count("read load balancer"), reads + 1);
}

CAF_TEST(a set that OCI fails holds up only its own routes) {
  go_live();
  expect_cart_served_throughout();
  oci.dooms = [](const oci::write* change) { return to_string(*change).ends_with(set_of("bad")); };
  add_service("bad");
  add_service("good");
  point_route("cart", "bad");
  add_route("good", "web", "good");
  CAF_CHECK(run_until_programmed("good"));
  CAF_CHECK(route_condition("cart", "Programmed")
                .message.starts_with("BAD_INPUT: cannot create backend set"));
  CAF_CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "Programmed");
}

CAF_TEST(the route that makes OCI fail a policy is found and the others go live) {
  oci.dooms = [](const oci::write* change) {
    const auto* policy = std::get_if<oci::routing_policy>(&change->part);
    return policy != nullptr && std::ranges::any_of(policy->rules, [](const auto& rule) {
             return rule.name.ends_with("_bad");
           });
  };
  add_route("bad", "web", "cart");
  for (int index = 0; index < 20; ++index)
    add_route("good-" + std::to_string(index), "web", "cart");
  go_live();
  for (int index = 0; index < 20; ++index)
    CAF_CHECK_EQUAL(route_condition("good-" + std::to_string(index), "Programmed").reason,
                    "Programmed");
  CAF_CHECK_EQUAL(route_condition("bad", "Programmed").reason, "CloudError");
  CAF_CHECK_EQUAL(gateway_condition("web", "Programmed").reason, "Programmed");

  const auto before = time.now();
  add_route("later", "web", "cart");
  CAF_CHECK(run_until_programmed("later"));
  CAF_CHECK(time.now() - before < 35s);
}

CAF_TEST_FIXTURE_SCOPE_END()
