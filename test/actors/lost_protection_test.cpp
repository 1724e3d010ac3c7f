// A rule is on OCI, and its Deployment drops the gate and the preStop hook. The move to the proxy
// must end before the last protected Pod does, whatever else the load balancer has to write.

#define CAF_SUITE lost_protection
#include "test/actors/watched_shop.hpp"

namespace lost_protection_suite {

using namespace troupe;
using namespace troupe::test;
using namespace troupe::testing;

namespace {

struct direct_shop : watched_shop {
  direct_shop() {
    oci.write_time = 19s;
    // The hook outlasts two writes, and not three.
    cart.roll({true, 55s});
    go_live();
    CAF_REQUIRE(is_direct());
    watch();
  }

  /// The move takes five writes, which the hook just outlasts.
  void spread_over_five_listeners() {
    roll(cart, {true, 150s});
    add_listeners(4);
    run_for(20min);
    CAF_REQUIRE(is_direct());
    moves = 0;
  }

  void add_canary() {
    add_service("canary");
    kubernetes.edit<http_route>(key("cart"), [](http_route& changed) {
      auto& backends = changed.rules[0].backends;
      backends.emplace_back(backends.front()).target.key.name = "canary";
    });
  }

  /// An unprotected Pod that OCI was given fails requests in the next of these rollouts.
  void expect_rollouts_to_fail_no_request(int count = 8) {
    for (int rollout = 0; rollout < count; ++rollout) {
      cart.roll(deployment::ordinary);
      run_for(10s);
    }
    run_for(10min);
    CHECK_EQUAL(moves, 1);
    CHECK_EQUAL(first_failure, "");
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(lost_protection_tests, direct_shop)

CAF_TEST(a new leader hears from the proxy before it gives OCI an unprotected Pod) {
  terminate(*leader());
  cart.roll(deployment::ordinary);
  run_for(5s);
  start();
  run_for(2s);
  expect_rollouts_to_fail_no_request();
}

CAF_TEST(a proxy that does not answer holds up the endpoints only briefly) {
  wire.disturb("ask proxy", refused(fault::unavailable), 100'000);
  run_for(1min);
  roll(cart, deployment::ordinary);
  CHECK_EQUAL(moves, 0);
  CHECK_EQUAL(first_failure, "");
}

CAF_TEST(the move does not wait for a new authority) {
  terminate(*leader());
  run_for(1s);
  kubernetes.remove(secret::type, fake_proxy::key);
  cart.roll(deployment::ordinary);
  run_for(10s);
  start();
  expect_rollouts_to_fail_no_request();
}

CAF_TEST(the move does not wait for the backend sets of other routes) {
  for (const auto* name : {"a", "b", "c", "d", "e"}) {
    add_service(name);
    add_route(name, "web", name);
  }
  run_for(1s);
  expect_rollouts_to_fail_no_request();
}

CAF_TEST(OCI gets no unprotected Pod while a rule leaves one listener after another) {
  spread_over_five_listeners();
  expect_rollouts_to_fail_no_request(20);
}

CAF_TEST(the move does not wait for a route that is held back) {
  add_neighbours(1);
  run_for(10min);
  CAF_REQUIRE(are_neighbours_direct());
  first_failure.clear();
  proxy.reaches = [](const std::string& address) { return !address.starts_with("app0"); };
  run_for(1min);
  require_method("app0");
  run_for(1min);
  expect_rollouts_to_fail_no_request();
}

CAF_TEST(a rule is not direct if it could not leave all its listeners within the hook) {
  add_listeners(4);
  run_for(20min);
  CHECK_CONTAINS(route_condition("cart", "oke-gateway-api.jenyay.io/Proxied").message,
                 "outlasts 6 of OCI's writes, such as a sleep of 180 s");
  expect_rollouts_to_fail_no_request();
}

CAF_TEST(a set follows its Pods if the hook outlasts a drain but not the move) {
  for (const bool is_weighted : {false, true}) {
    direct_shop wide;
    wide.place("Direct");
    if (is_weighted)
      wide.add_canary();
    wide.add_listeners(4);
    wide.run_for(20min);
    CAF_REQUIRE(wide.is_direct());
    wide.place("Proxy");
    wide.cart.evict();
    wide.run_for(10min);
    CAF_CHECK(!wide.is_direct());
    CHECK_EQUAL(wide.first_failure, "");
  }
}

CAF_TEST_FIXTURE_SCOPE_END()

CAF_TEST(the move does not wait for any step of a rollout of the proxy) {
  for (auto head_start = 7s; head_start < 80s; head_start += 10s) {
    direct_shop busy;
    busy.kubernetes.event_lag = [] { return 100ms; };
    busy.proxy_pods.roll(deployment::protected_pods);
    busy.run_for(5s);
    busy.add_service("blog");
    busy.add_route("blog", "web", "blog");
    busy.run_for(head_start);
    busy.expect_rollouts_to_fail_no_request();
  }
}

CAF_TEST(a rule leaves OCI as soon as its hook is too short for the gaps between writes) {
  direct_shop busy;
  busy.roll(busy.cart, {true, 50s});
  CAF_CHECK(busy.is_direct());
  busy.roll(busy.cart, {true, 40s});
  CAF_CHECK(!busy.is_direct());
  // So that it does not move to and fro, it returns only with half a write to spare.
  busy.roll(busy.cart, {true, 50s});
  CAF_CHECK(!busy.is_direct());
  busy.roll(busy.cart, {true, 60s});
  CAF_CHECK(busy.is_direct());
  CHECK_EQUAL(busy.first_failure, "");
}

CAF_TEST(a leader that has timed no write gives OCI no Pod with a short hook) {
  direct_shop busy;
  busy.restart();
  busy.run_for(2min);
  busy.cart.roll({true, 10s});
  busy.run_for(25s);
  CAF_CHECK(!busy.is_direct());
}

CAF_TEST(the hook that status advises is enough however slow writes are) {
  direct_shop busy;
  busy.oci.write_time = 40s;
  for (int rollout = 0; rollout < 3; ++rollout)
    busy.roll(busy.cart, deployment::protected_pods);
  const auto advice = busy.route_condition("cart", "oke-gateway-api.jenyay.io/Proxied").message;
  CHECK_CONTAINS(advice, "a sleep of ");
  busy.roll(busy.cart,
            {true, std::stoi(advice.str().substr(advice.find("a sleep of ") + 11)) * 1s});
  busy.run_for(10min);
  CAF_CHECK(busy.is_direct());
}

} // namespace lost_protection_suite
