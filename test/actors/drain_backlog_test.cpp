// Protected Pods of several Services stop together. Each set's drain takes a write, so the last
// would come after its Pod has gone.

#define CAF_SUITE drain_backlog
#include "test/actors/watched_shop.hpp"

namespace drain_backlog_suite {

using namespace troupe;
using namespace troupe::test;
using namespace troupe::testing;

namespace {

struct crowded_shop : watched_shop {
  explicit crowded_shop(int services, int more_listeners = 0, duration hook = 90s)
      : spec{true, hook} {
    cart.roll(spec);
    add_neighbours(services - 1, spec);
    add_listeners(more_listeners);
    go_live();
    CAF_REQUIRE((is_direct() && are_neighbours_direct()) || hook < 90s);
    // The first to stop is drained before the others are heard of.
    watch(neighbours.back().name());
  }

  void for_all(const std::function<void(deployment&)>& act) {
    act(cart);
    std::ranges::for_each(neighbours, act);
  }

  void roll_all() {
    refresh_health_every_three_minutes();
    for_all([&](deployment& pods) { pods.roll(spec); });
  }

  void expect_no_failure(int expected_moves) {
    run_for(30min);
    CHECK_EQUAL(first_failure, "");
    CHECK_EQUAL(moves, expected_moves);
    CAF_CHECK(is_direct() && are_neighbours_direct());
    for_all([](deployment& pods) { CAF_CHECK(!pods.is_rolling()); });
  }

  deployment::pod_template spec;
};

} // namespace

CAF_TEST(rules go through the proxy for the whole of rollouts that coincide) {
  for (const int more_listeners : {0, 1}) {
    crowded_shop busy{8, more_listeners};
    busy.roll_all();
    busy.expect_no_failure(2);
  }
}

CAF_TEST(the drain of a node fails no request) {
  crowded_shop busy{8};
  busy.for_all(&deployment::evict);
  busy.run_for(45s);
  CHECK_CONTAINS(busy.route_condition("app6", "oke-gateway-api.jenyay.io/Proxied").message,
                 "until its Pods have stopped changing");
  CAF_CHECK(busy.route_condition("app6", "Programmed").status == truth::yes);
  busy.expect_no_failure(2);
}

CAF_TEST(no hook fails a request when writes slow down to 20 s) {
  for (const int more_listeners : {0, 1}) {
    for (duration hook = 30s; hook <= 90s; hook += 10s) {
      crowded_shop busy{4, more_listeners, hook};
      busy.oci.write_time = 20s;
      busy.for_all(&deployment::evict);
      busy.run_for(10min);
      CHECK_EQUAL(busy.first_failure, "");
    }
  }
}

CAF_TEST(rules stay on OCI while their drains can be written in time) {
  crowded_shop busy{2};
  busy.roll_all();
  busy.expect_no_failure(0);
}

CAF_TEST(a rule does not return while a Pod is slow to start) {
  crowded_shop busy{8};
  busy.for_all([&](deployment& pods) {
    pods.on_start = [&](const auto&) {
      pods.is_up = [&, up_at = busy.time.now() + 5min](const auto&) {
        return busy.time.now() >= up_at;
      };
    };
  });
  busy.for_all(&deployment::evict);
  busy.run_for(4min);
  CHECK_EQUAL(busy.moves, 1);
  busy.expect_no_failure(2);
}

CAF_TEST(a policy with no room for probes is no obstacle) {
  crowded_shop busy{8};
  busy.configure(
      [](traffic_settings& traffic) { traffic.limits = {{{"conditionsPerPolicy", 8}}}; });
  busy.run_for(1min);
  CAF_REQUIRE(busy.is_direct() && busy.are_neighbours_direct());
  busy.for_all(&deployment::evict);
  busy.expect_no_failure(2);
}

CAF_TEST(status says so where the proxy cannot take the rules) {
  crowded_shop busy{5};
  CHECK_EQUAL(busy.risk().type, "");
  busy.place("Direct");
  busy.run_for(1min);
  CHECK_CONTAINS(busy.risk().message, "its placement is Direct");
  CHECK_CONTAINS(busy.risk().message, "outlasts 6 of OCI's writes");
}

} // namespace drain_backlog_suite
