#define CAF_SUITE load_balancer
#include "test/actors/adopted_shop.hpp"

namespace load_balancer_suite {

using namespace troupe;
using namespace troupe::test;

CAF_TEST_FIXTURE_SCOPE(load_balancer_tests, adopted_shop)

CAF_TEST(45 routes to 15 Services cost 20 writes and a restart costs none) {
  for (int index = 1; index < 15; ++index)
    add_service("service-" + std::to_string(index));
  for (int index = 1; index < 45; ++index)
    add_route("route-" + std::to_string(index), "web",
              "service-" + std::to_string(1 + (index % 14)));
  go_live();
  CAF_CHECK_EQUAL(wire.writes_to("oci").size(), 20U);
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

CAF_TEST(with no proxy every slot in use is pinned) {
  go_live();
  const auto pinned = meter->values.at("troupe_load_balancer_slots_pinned backend_sets " + id);
  CAF_CHECK_EQUAL(pinned.back(), 2.0);
}

CAF_TEST(a route has a gauge only while it exists and is not Programmed) {
  const auto series = [&] {
    std::map<std::string, double> found;
    for (const auto& [name, values] : meter->values)
      if (constexpr std::string_view family = "troupe_route_not_programmed ";
          name.starts_with(family))
        found[name.substr(family.size())] = values.back();
    return found;
  };
  using expected = std::map<std::string, double>;
  add_route("stray", "no-such-gateway", "cart");
  go_live();
  CAF_CHECK_EQUAL(series(), expected{});
  scale("cart", 0);
  run_for(2min);
  CAF_CHECK_EQUAL(series(), (expected{{"HTTPRoute NoReadyEndpoints shop/cart", 1}}));
  scale("cart", 2);
  run_for(5min);
  CAF_CHECK_EQUAL(series(), expected{});
  scale("cart", 0);
  run_for(2min);
  CAF_CHECK_EQUAL(series().size(), 1U);
  kubernetes.remove(http_route::type, key("cart"));
  run_for(1s);
  CAF_CHECK_EQUAL(series(), expected{});
}

CAF_TEST(a standby has the same gauge for a route as the leader) {
  go_live();
  const auto of_standby = std::make_shared<recorded_metrics>();
  meter = of_standby;
  start();
  run_for(1min);
  const std::string series = "troupe_route_not_programmed HTTPRoute NoReadyEndpoints shop/cart";
  CAF_CHECK(!of_standby->values.contains(series));
  scale("cart", 0);
  run_for(2min);
  CAF_CHECK_EQUAL(of_standby->values.at(series).back(), 1.0);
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
  CAF_CHECK_EQUAL(rules::owner_of(rules.at(0)),
                  rules::tag_of({http_route::type.name, key("cart")}));
  CAF_CHECK_EQUAL(rules.at(0).backend_set, "troupe_default");
  CAF_CHECK_EQUAL(route_condition("cart", "ResolvedRefs").reason, "BackendNotFound");
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace load_balancer_suite
