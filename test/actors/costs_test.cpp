#define CAF_SUITE costs
#include "actors/common/reads.hpp"
#include "test/actors/proxied_shop.hpp"
#include <span>

namespace costs_suite {

// What a change may cost in writes, reconciles and polls.

using namespace troupe;
using namespace troupe::test;

namespace {

constexpr int service_count = 15;

/// The first is `cart`, so that all of them fit beside the default set.
std::string service_name(int number) {
  return number % service_count == 0 ? "cart" : "service-" + std::to_string(number % service_count);
}

std::string route_name(int number) {
  return "route-" + std::to_string(number);
}

struct large_shop : adopted_shop {
  large_shop() {
    for (int number = 1; number < service_count; ++number)
      add_service(service_name(number));
  }

  /// One after another, as kubectl does.
  void apply_routes(int first, int count, const std::string& gateway_name = "web") {
    for (int number = first; number < first + count; ++number) {
      add_route(route_name(number), gateway_name, service_name(number));
      run_for(10ms);
    }
  }

  void expect_served_with_two_status_writes(int first, int count) {
    const auto saves = wire.writes_to("kubernetes");
    std::ptrdiff_t most = 0;
    for (int number = first; number < first + count; ++number) {
      CAF_REQUIRE(route_condition(route_name(number), "Programmed").status == truth::yes);
      CAF_REQUIRE_EQUAL(serving(route_name(number)), pods_of(service_name(number)));
      most = std::max(
          most, std::ranges::count(saves, "save status HTTPRoute shop/" + route_name(number)));
    }
    CAF_CHECK(most >= 1);
    CAF_CHECK_LESS_OR_EQUAL(most, 2);
  }

  std::uint64_t reconciles() const {
    std::uint64_t total = 0;
    for (const auto& each : leader()->tree().actors().all())
      total += each.reconciles;
    return total;
  }
};

std::uint64_t reconciles_among(int routes, void (*change)(large_shop&)) {
  large_shop site;
  site.drift_interval = 0s;
  site.apply_routes(0, routes);
  site.go_live();
  const auto before = site.reconciles();
  change(site);
  return site.reconciles() - before;
}

void add_an_endpoint(large_shop& site) {
  site.scale("cart", 2);
  site.run_for(1min);
  CAF_CHECK_EQUAL(site.serving("cart").size(), 2U);
}

void add_a_route(large_shop& site) {
  site.apply_routes(30, 1);
  site.run_for(5min);
  CAF_CHECK(site.route_condition(route_name(30), "Programmed").status == truth::yes);
}

} // namespace

CAF_TEST(an endpoint change wakes as many reconciles among many routes as among few) {
  const auto among_few = reconciles_among(1, add_an_endpoint);
  CAF_CHECK(among_few > 0);
  CAF_CHECK_EQUAL(reconciles_among(99, add_an_endpoint), among_few);
}

CAF_TEST(so does one more route) {
  CAF_CHECK_EQUAL(reconciles_among(30, add_a_route), reconciles_among(2, add_a_route));
}

CAF_TEST(a new Gateway wakes neither the routes of another nor its table in the proxy) {
  proxied_shop site;
  // The class's status names the five oldest, and is the same from here on.
  for (int number = 0; number < 5; ++number)
    site.add_gateway("old-" + std::to_string(number));
  site.go_live();
  const auto& pod = site.proxy.process_at("proxy.0");
  const auto reconciles = [&] {
    return pod.actor("ProxyTable/" + site.id).reconciles
           + pod.actor("HTTPRoute/shop/cart").reconciles
           + site.leader()->actor("HTTPRoute/shop/cart").reconciles;
  };
  const auto before = reconciles();
  site.add_gateway("fresh");
  site.run_for(10min);
  CAF_REQUIRE_EQUAL(site.proxy.engines.at("proxy.0")->plan.tables.size(), 7U);
  CAF_CHECK_EQUAL(reconciles(), before);
}

CAF_TEST(a route is judged again when its Service changes though OCI has nothing to change) {
  proxied_shop site;
  // With fewer routes, all of them would be judged again.
  for (int number = 0; std::cmp_less(number, many_routes); ++number) {
    site.add_route(route_name(number), "web", "cart");
    site.require_method(route_name(number), "POST");
  }
  site.add_service("blog");
  site.add_route("blog", "web", "blog");
  site.require_method("blog", "POST");
  site.go_live();
  CAF_REQUIRE(site.programmed("blog").status == truth::yes);
  site.scale("blog", 0);
  site.run_for(10s);
  CAF_CHECK_EQUAL(site.programmed("blog").reason, "NoReadyEndpoints");
  CAF_CHECK_EQUAL(site.writes(), write_list{});
}

CAF_TEST(a write takes few polls and the next follows within a tenth of its time) {
  for (const duration write_time : {5s, 14s, 20s}) {
    adopted_shop site;
    site.oci.write_time = write_time;
    site.go_live();
    site.scale("cart", 2);
    for (std::size_t made = 1; made <= 5; ++made) {
      CAF_REQUIRE(site.run_until([&] { return site.writes().size() == made; }));
      const auto polls = site.wire.count("poll work request");
      site.scale("cart", 2 + static_cast<int>(made));
      CAF_CHECK(site.run_until([&] { return site.writes().size() > made; },
                               write_time + (write_time / 10)));
      CAF_CHECK_LESS_OR_EQUAL(site.wire.count("poll work request") - polls, 14);
    }
  }
}

CAF_TEST(a work request is polled once a second at most if writes are as slow as those of OCI) {
  adopted_shop site;
  instant last_poll;
  duration least_gap = duration::max();
  site.wire.decide = [&](const call& sent) {
    if (sent.mentions("poll work request"))
      least_gap = std::min(least_gap, site.time.now() - std::exchange(last_poll, site.time.now()));
    return fate{};
  };
  site.go_live();
  CAF_CHECK(least_gap >= 1s && least_gap < 2s);
}

CAF_TEST_FIXTURE_SCOPE(cost_tests, large_shop)

CAF_TEST(on a live Gateway 45 routes to 15 Services take at most 18 writes and 30 more at most 2) {
  kubernetes.remove(http_route::type, key("cart"));
  start();
  run_for(5min);
  mark = wire.calls.size();
  apply_routes(0, 45);
  run_for(10min);
  CAF_CHECK_LESS_OR_EQUAL(writes().size(), 18U);
  mark = wire.calls.size();
  apply_routes(45, 30);
  run_for(10min);
  CAF_CHECK_LESS_OR_EQUAL(writes().size(), 2U);
  expect_served_with_two_status_writes(0, 75);
}

CAF_TEST(an endpoint change is the very next write though 30 route edits are pending) {
  apply_routes(0, 30);
  go_live();
  for (int number = 0; number < 30; ++number) {
    point_route(route_name(number), service_name(number + 1));
    run_for(10ms);
  }
  mark = wire.calls.size();
  scale("cart", 2);
  run_for(5min);
  CAF_CHECK_EQUAL(writes(), (write_list{"update backend set " + set_of("cart"), policy_update}));
}

CAF_TEST(a write to a route that leaves its spec alone wakes only its own actor) {
  drift_interval = 0s;
  go_live();
  const auto before = reconciles();
  kubernetes.touch<http_route>(key("cart"),
                               [](http_route& cart) { cart.meta.finalizers = {"a/b"}; });
  run_for(1min);
  CAF_CHECK_EQUAL(reconciles() - before, 1U);
}

CAF_TEST(a drift check that finds nothing is one reconcile and one that finds something mends it) {
  go_live();
  const auto of_load_balancer = [&] { return leader()->actor("LoadBalancer/" + id).reconciles; };
  const auto before = of_load_balancer();
  run_for(10 * drift_interval);
  CAF_CHECK_LESS_OR_EQUAL(of_load_balancer() - before, 10U);
  oci.tamper(id, [](oci::load_balancer& state) { state.config.listeners.clear(); });
  run_for(3 * drift_interval);
  CAF_CHECK_EQUAL(serving("cart"), pods_of("cart"));
  CAF_CHECK(!oci.at(id).config.listeners.empty());
}

CAF_TEST(the drift checks of many load balancers keep to their rate and each gets its turn) {
  drift_interval = 2s;
  drift_checks_per_second = 1;
  for (int number = 0; number < 8; ++number) {
    add_gateway("fresh-" + std::to_string(number));
    apply_routes(number, 1, "fresh-" + std::to_string(number));
  }
  go_live();
  run_for(10min);
  const auto before = wire.calls.size();
  run_for(100s);
  const auto calls = std::span{wire.calls}.subspan(before);
  const auto reads = std::ranges::count(calls, "oci", &call::server);
  CAF_CHECK(reads >= 90 && reads <= 100 + pacer::burst);
  oci.tamper(id, [](oci::load_balancer& state) { state.config.listeners.clear(); });
  run_for(2min);
  CAF_CHECK(!oci.at(id).config.listeners.empty());
}

CAF_TEST(among many routes the count and the statuses follow each change) {
  const auto attached = [&] {
    return kubernetes.find<gateway>(key("web"))->status.listeners.at(0).attached_routes;
  };
  const auto says = [&](int number) { return route_condition(route_name(number), "Programmed"); };
  apply_routes(0, 110);
  go_live();
  // That is as many rules as a policy holds.
  CAF_REQUIRE_EQUAL(attached(), 100);
  CAF_REQUIRE(says(1).status == truth::yes);
  for (int number = 90; number < 110; ++number)
    kubernetes.edit<http_route>(key(route_name(number)), [](http_route& route) {
      route.parents.front().section_name = "absent";
    });
  kubernetes.remove(http_route::type, key(route_name(7)));
  scale(service_name(1), 0);
  run_for(10min);
  CAF_CHECK_EQUAL(attached(), 90);
  CAF_CHECK_EQUAL(says(1).reason, "NoReadyEndpoints");
  CAF_CHECK(says(2).status == truth::yes);
}

CAF_TEST(routes that are there before the first start get two status writes at most) {
  apply_routes(0, 45);
  go_live();
  expect_served_with_two_status_writes(0, 45);
}

CAF_TEST(routes that are applied with their Gateway get two status writes at most) {
  go_live();
  add_gateway("fresh");
  apply_routes(0, 45, "fresh");
  run_for(20min);
  expect_served_with_two_status_writes(0, 45);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace costs_suite
