#define CAF_SUITE load_balancer_faults

#include "messages/kinds/endpoint_slice.hpp"
#include "test/actors/adopted_shop.hpp"

namespace load_balancer_faults_suite {

using namespace troupe;
using namespace troupe::test;

CAF_TEST_FIXTURE_SCOPE(load_balancer_faults_tests, adopted_shop)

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
  CAF_CHECK_EQUAL(facts.timeline.back()->outcome, "waiting for route shop/cart to report");
}

CAF_TEST(a new actor waits for a write of the last one that has yet to reach OCI) {
  go_live();
  wire.disturb("update backend set", {.there = 2s});
  scale("cart", 2);
  run_for(100ms);
  restore_gateway("web", true);
  run_for(1min);
  CAF_CHECK_EQUAL(serving("cart"), pods_of("cart"));
  CAF_CHECK_EQUAL(oci.violations, write_list{});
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
  wire.disturb("save Lease", refused(fault::unreachable), 10);
  run_for(15s);
  CAF_CHECK(!meter->values.contains("troupe_load_balancer_slots_used backends " + id));
  run_for(1min);
  CAF_CHECK_EQUAL(wire.count("read load balancer"), reads + 1);
}

CAF_TEST(the old set of a route that is held back goes on following its pods) {
  go_live();
  oci.dooms = [](const oci::write* change) { return to_string(*change).ends_with(set_of("bad")); };
  add_service("bad");
  point_route("cart", "bad");
  run_for(1min);
  restart();
  scale("cart", 2, 7);
  run_for(3min);
  CAF_CHECK_EQUAL(serving("cart"), pods_of("cart"));
}

CAF_TEST(a weighted set that only the old rules of a route use goes on following its pods) {
  oci.limits.backend_sets = 2;
  add_service("next");
  const auto edit_rules = [this](const std::function<void(std::vector<route_rule>&)>& edit) {
    kubernetes.edit<http_route>(key("cart"), [&](http_route& changed) { edit(changed.rules); });
    run_for(5min);
  };
  const backend_ref next{{{"", "Service"}, key("next")}, 80};
  go_live();
  edit_rules([&](auto& rules) { rules[0].backends.push_back(next); });
  edit_rules([&](auto& rules) {
    add_service("third");
    rules = {{.backends = {next}}, {.backends = {{{{"", "Service"}, key("third")}, 80}}}};
  });
  scale("cart", 1, 7);
  run_for(3min);
  CAF_CHECK((serving("cart") == std::set<std::string>{"cart.7", "next.0"}));
}

CAF_TEST(what OCI refuses to make is tried ever more seldom) {
  go_live();
  oci.dooms = [](const oci::write* change) { return to_string(*change).ends_with(set_of("bad")); };
  add_service("bad");
  add_route("bad", "web", "bad");
  run_for(2h);
  CAF_CHECK_LESS(writes().size(), 25U);
}

CAF_TEST(a write that never reads back is slowed down and reported) {
  go_live();
  after_each_step = [this] {
    if (serving("cart").size() == 2)
      oci.tamper(id, [](oci::load_balancer& state) {
        auto& backends = state.config.backend_sets.at(set_of("cart")).backends;
        backends.erase(backends.begin());
      });
  };
  scale("cart", 2);
  run_for(30min);
  CAF_CHECK_LESS(writes().size(), 45U);
  CAF_CHECK(route_condition("cart", "Programmed").message.ends_with("reads back differently"));
}

CAF_TEST(routes stop being Programmed when their load balancer has gone) {
  go_live();
  oci.tamper(id, [](oci::load_balancer& state) { state.state = oci::lifecycle::deleted; });
  run_for(2min);
  CAF_CHECK_EQUAL(route_condition("cart", "Programmed").reason, "CloudError");
}

CAF_TEST(a stray 404 at start - up empties nothing) {
  go_live();
  wire.disturb("list HTTPRoute", refused(fault::not_found));
  wire.disturb("list EndpointSlice", refused(fault::not_found), 6);
  restart();
  run_for(5min);
  CAF_CHECK_EQUAL(writes(), write_list{});
}

CAF_TEST(a slice with a port of its own still empties the set) {
  go_live();
  kubernetes.edit<endpoint_slice>(key("cart"),
                                  [](endpoint_slice& slice) { slice.ports["metrics"] = 9090; });
  scale("cart", 0);
  run_for(1min);
  CAF_CHECK(serving("cart").empty());
}

CAF_TEST(replacing a Gateway on a shared load balancer writes nothing) {
  add_gateway("other", id, 8080);
  go_live();
  kubernetes.touch<gateway>(key("web"), [](gateway& changed) {
    changed.record.reset();
    changed.meta.finalizers.clear();
  });
  run_for(5min);
  CAF_CHECK_EQUAL(writes(), write_list{});
  CAF_CHECK_EQUAL(load_balancer_of("web"), id);
}

CAF_TEST(a Gateway that only a foreign finalizer holds blocks no other) {
  add_gateway("other", id, 8080);
  go_live();
  kubernetes.touch<gateway>(key("other"), [](gateway& changed) {
    changed.meta.finalizers.assign(1, "example.com/theirs");
    changed.meta.deleting = true;
  });
  add_route("basket", "web", "cart");
  CAF_CHECK(run_until_programmed("basket"));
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

} // namespace load_balancer_faults_suite
