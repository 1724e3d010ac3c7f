#define CAF_SUITE readiness

#include "messages/kinds/endpoint_slice.hpp"
#include "messages/kinds/pod.hpp"
#include "test/actors/adopted_shop.hpp"

namespace readiness_suite {

// Readiness gates and draining.

using namespace troupe;
using namespace troupe::test;

namespace {

struct rolling_shop : adopted_shop {
  /// The Pod is called `new`, and that is its address too.
  void start_gated_pod(const std::string& service_name = "cart") {
    pod fresh;
    fresh.meta.key = key("new");
    fresh.is_gated = fresh.has_ready_containers = true;
    kubernetes.create(fresh);
    kubernetes.edit<endpoint_slice>(key(service_name), [](endpoint_slice& slice) {
      slice.endpoints.push_back({.address = "new", .is_ready = false, .pod_name = "new"});
    });
  }

  void terminate_first_pod() {
    kubernetes.edit<endpoint_slice>(key("cart"), [](endpoint_slice& slice) {
      slice.endpoints.front().is_ready = false;
      slice.endpoints.front().is_terminating = true;
    });
  }

  condition gate() const { return kubernetes.find<pod>(key("new"))->gate; }

  /// Until `sick_on` is cleared, that load balancer's checks fail.
  void fail_checks_on(const std::string& load_balancer_id) {
    sick_on = load_balancer_id;
    oci.health = [this](const std::string& asked, const oci::backend_id&) {
      return asked == sick_on ? "CRITICAL" : "OK";
    };
  }

  std::set<oci::backend> backends() const {
    return oci.at(id).config.backend_sets.at(set_of("cart")).backends;
  }

  std::string sick_on;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(readiness_tests, rolling_shop)

CAF_TEST(a gate opens only when both load balancers find the pod healthy) {
  const auto second = oci.add();
  add_gateway("side", second);
  add_route("side", "side", "cart");
  go_live();
  fail_checks_on(second);
  start_gated_pod();
  run_for(5s);
  CAF_CHECK(gate().message.ends_with("to register the Pod"));
  run_for(5min);
  CAF_CHECK(serving("cart").contains("new") && serving("side").contains("new"));
  CAF_CHECK(gate().status == truth::no);
  CAF_CHECK_EQUAL(gate().message, "waiting for load balancer " + second
                                      + " to find the Pod healthy: in backend set " + set_of("cart")
                                      + " it is CRITICAL");
  sick_on.clear();
  run_for(1min);
  CAF_CHECK(gate().status == truth::yes && gate().reason == "Healthy");
  CAF_CHECK_EQUAL(writes().size(), 2U);
}

CAF_TEST(a gate costs few health checks and none once it is open and it never closes) {
  go_live();
  fail_checks_on(id);
  start_gated_pod();
  run_for(10min);
  CAF_CHECK_LESS_OR_EQUAL(wire.count("read health"), 90);
  sick_on.clear();
  run_for(1min);
  const auto checks = wire.count("read health");
  fail_checks_on(id);
  restart();
  run_for(10min);
  CAF_CHECK_EQUAL(wire.count("read health"), checks);
  CAF_CHECK(gate().status == truth::yes);
  CAF_CHECK(serving("cart").contains("new"));
}

CAF_TEST(a gate stays shut across a failover in the middle of the registration) {
  // The next leader then has to wait longer for OCI than a pod waits for a route.
  oci.write_time = 1min;
  go_live();
  start();
  fail_checks_on(id);
  start_gated_pod();
  run_for(1s);
  kill(*leader());
  run_for(5min);
  CAF_CHECK(gate().status == truth::no);
  sick_on.clear();
  run_for(1min);
  CAF_CHECK(gate().reason == "Healthy");
  CAF_CHECK_EQUAL(writes().size(), 1U);
}

CAF_TEST(a gate stays shut while OCI does not say) {
  go_live();
  wire.disturb("read health", refused(fault::throttled), 5);
  after_each_step = [this] {
    CAF_REQUIRE(gate().status != truth::yes || wire.count("read health") > 5);
  };
  start_gated_pod();
  run_for(5min);
  CAF_CHECK(gate().reason == "Healthy");
}

CAF_TEST(a pod that no route uses is let go) {
  add_service("unused");
  go_live();
  start_gated_pod("unused");
  run_for(1min);
  CAF_CHECK(gate().status == truth::yes && gate().reason == "NotUsed");
  CAF_CHECK_EQUAL(writes(), write_list{});
}

CAF_TEST(a pod whose route comes a moment after it still waits) {
  add_service("next");
  go_live();
  start_gated_pod("next");
  run_for(5s);
  add_route("next", "web", "next");
  run_for(5min);
  CAF_CHECK(gate().reason == "Healthy");
}

CAF_TEST(a terminating pod is drained ahead of all that waits and removed when it has gone) {
  scale("cart", 2);
  for (const auto* name : {"busy", "growing"}) {
    add_service(name);
    add_route(name, "web", name);
  }
  go_live();
  scale("busy", 2);
  run_for(1s);
  add_route("basket", "web", "cart");
  scale("growing", 2);
  run_for(1s);
  // Sets queue in the order of their names, so this one would otherwise go before the drain.
  scale("busy", 3);
  terminate_first_pod();
  run_for(5min);
  const auto refill = [](const char* name) { return "update backend set " + set_of(name); };
  CAF_CHECK_EQUAL(writes(), (write_list{refill("busy"), refill("cart"), refill("busy"),
                                        refill("growing"), policy_update}));
  CAF_CHECK(backends() == std::set<oci::backend>{{"cart.0", 8080, 1, true}, {"cart.1", 8080}});
  scale("cart", 1, 1);
  run_for(1min);
  CAF_CHECK(backends() == std::set<oci::backend>{oci::backend{"cart.1", 8080}});
}

CAF_TEST(the last pod serves while it terminates) {
  go_live();
  terminate_first_pod();
  run_for(5min);
  CAF_CHECK_EQUAL(writes(), write_list{});
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace readiness_suite
