#define CAF_SUITE rollout

#include "actors/load_balancer/write_scheduler.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/progress/gates.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/property.hpp"
#include "test/unit/support/simulation.hpp"

// What becomes of a pod from its start to its end: registration, its gate, and the drain.

namespace rollout_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using endpoint = endpoint_slice::endpoint;
using registration = registration_report::registration;

const endpoint steady{"steady"};
const endpoint joining{.address = "new", .is_ready = false, .is_serving = false, .pod_name = "new"};
const endpoint leaving{.address = "old", .is_ready = false, .is_terminating = true};
const endpoint stopped{
    .address = "stopped", .is_ready = false, .is_terminating = true, .is_serving = false};

strings addresses_in(const std::set<oci::backend>& backends) {
  strings addresses;
  for (const auto& each : backends)
    addresses.push_back(each.address + (each.drain ? " drained" : ""));
  return addresses;
}

/// The route `cart`, to the Service `cart`. The Pod `new` has ready containers and a closed gate.
struct deployment {
  deployment() {
    gated.meta = named("new");
    gated.is_gated = gated.has_ready_containers = true;
    gated.ready = {.status = truth::no, .last_transition_time = "1"};
  }

  void run(const std::vector<endpoint>& endpoints) {
    service cart;
    cart.meta = named("cart");
    cart.ports = {{"http", 80}};
    endpoint_slice slice;
    slice.ports["http"] = 8080;
    slice.endpoints = endpoints;
    model.supply.services[cart.meta.key] =
        share(rules::report_on(cart, {share(slice)}, {{"new", share(gated)}}));
  }

  strings settled_with(const std::vector<endpoint>& endpoints) {
    run(endpoints);
    model.settle();
    return addresses_in(rules::backends_in(model.observed, set_of("cart")));
  }

  registration_report registrations() const {
    return rules::registrations_in({model.wanted(), model.observed, model.ours, model.limits},
                                   model.placed(), model.supply);
  }

  pod gated;
  simulation model{.gateways = {serving({simple_route("cart", "cart")})}};
};

void drains_take_only_spare_room() {
  simulation model{.gateways = {serving({simple_route("a", "a"), simple_route("b", "b")})}};
  model.limits.backends = 2 + static_cast<std::size_t>(below(8));
  model.limits.backends_per_set = 1 + static_cast<std::size_t>(below(6));
  for (int round = 0; round < 3; ++round) {
    auto without_drains = model;
    for (const auto* name : {"a", "b"}) {
      const int first_ready = 1 + below(5);
      service_report report;
      report.ready[80] = without_drains.ready[name] = pods(below(5), first_ready);
      report.leaving[80] = pods(first_ready - 1);
      model.supply.services[named(name).key] = share(report);
    }
    for (auto [name, set] : model.wanted().backend_sets) {
      for (const auto& each : set.backends)
        demand(!each.drain
                   || std::ranges::count(rules::backends_in(model.observed, name), each.address,
                                         &oci::backend::address)
                          == 1,
               "a drain added " + each.address);
      std::erase_if(set.backends, [](const oci::backend& each) { return each.drain; });
      demand(set == without_drains.wanted().backend_sets.at(name),
             "a drain cost " + name + " a backend");
    }
    model.settle();
    demand(model.differences().empty(), "the writes ended early");
  }
}

rules::gate_input input(const std::string& id, const std::optional<registration>& known,
                        const std::string& health = {}) {
  registration_report told;
  told.services = {named("cart").key};
  told.pods["uid-new"] = known;
  health_report checked;
  checked.pods["uid-new"] = health;
  return {id, share(told), health.empty() ? nullptr : share(checked)};
}

oci::write refill(const std::string& set_name) {
  return {oci::write::verb::update, oci::backend_set{set_name, pods(1)}};
}

/// What is chosen while all of these writes are always due. Each named set in `draining` drains a
/// backend, and each in `losing_pods` removes one that was not drained.
strings turns_among(const strings& sets, bool has_other, const strings& draining = {},
                    const strings& losing_pods = {}, std::size_t count = 5,
                    bool is_other_urgent = false) {
  std::vector<oci::write> writes;
  oci::configuration observed;
  for (const auto& name : sets) {
    auto& next = std::get<oci::backend_set>(writes.emplace_back(refill(name)).part);
    if (std::ranges::count(draining, name) > 0)
      next.backends.insert({"leaving", 8080, 1, true});
    if (std::ranges::count(draining, name) + std::ranges::count(losing_pods, name) > 0)
      observed.backend_sets[name] = {name, {oci::backend{"leaving", 8080}}};
  }
  std::optional<rules::planned_write> other;
  if (has_other)
    other = rules::planned_write{.change = refill("other"), .is_urgent = is_other_urgent};
  write_scheduler turns;
  strings chosen;
  while (chosen.size() < count)
    chosen.push_back(std::get<oci::backend_set>(
                         turns.choose(writes, other, observed, "proxy").value().change.part)
                         .name);
  return chosen;
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(rollout_tests, deployment)

// -- Joining --------------------------------------------------------------------------------------

CAF_TEST(a gated pod is registered once its containers are ready) {
  CHECK_EQUAL(settled_with({steady, joining}), strings{"new", "steady"});
  gated.has_ready_containers = false;
  CHECK_EQUAL(settled_with({steady, joining}), strings{"steady"});
}

CAF_TEST(an unready pod that has no gate is not registered) {
  auto ungated = joining;
  ungated.pod_name = "another";
  CHECK_EQUAL(settled_with({steady, ungated}), strings{"steady"});
}

CAF_TEST(a pod stays registered between the opening of its gate and its turning ready) {
  gated.gate = {.status = truth::yes, .last_transition_time = "2"};
  CHECK_EQUAL(settled_with({steady, joining}), strings{"new", "steady"});
  CAF_CHECK(registrations().pods.empty());
  gated.has_other_gate_closed = true;
  CHECK_EQUAL(settled_with({steady, joining}), strings{"steady"});
}

CAF_TEST(a pod whose other gate is closed is not registered) {
  gated.has_other_gate_closed = true;
  CHECK_EQUAL(settled_with({steady, joining}), strings{"steady"});
}

CAF_TEST(a registered pod is drained if it is deleted before its slice says so) {
  settled_with({steady, joining});
  gated.meta.deleting = true;
  CHECK_EQUAL(settled_with({steady, joining}), strings{"new drained", "steady"});
}

CAF_TEST(an open gate does not keep a pod whose node is lost) {
  gated.gate = {.status = truth::yes, .last_transition_time = "2"};
  gated.ready.last_transition_time = "3";
  CHECK_EQUAL(settled_with({steady, joining}), strings{"steady"});
}

// -- Gates ----------------------------------------------------------------------------------------

CAF_TEST(a registration is pending until OCI holds it and names the set as OCI does) {
  settled_with({steady});
  run({steady, joining});
  CAF_CHECK(registrations().pods.at("uid-new").value().is_pending);
  model.settle();
  const oci::backend_id backend_id{set_of("cart"), "new", 8080};
  CAF_CHECK(registrations().pods.at("uid-new") == registration{false, {backend_id}});
}

CAF_TEST(a pod is not waited for where there is no room for it or no check can reach it) {
  model.limits.backends = 1;
  settled_with({steady});
  CHECK_EQUAL(settled_with({steady, joining}), strings{"steady"});
  CAF_CHECK(!registrations().pods.at("uid-new"));
  model.supply.nodes = string_map{{"node", "10.1.0.1"}};
  CAF_CHECK(registrations().services.empty());
}

CAF_TEST(a gate waits for every load balancer that uses the pod) {
  const registration seated{false, {oci::backend_id{"set", "new", 8080}}};
  const auto content = input("first", seated, "OK");
  registration_report unaware;
  unaware.services = {named("cart").key};
  const struct {
    rules::gate_input second;
    std::string awaited;
    bool uses_it;
  } cases[] = {
      {{"b"}, "load balancer b to report", true},
      {{"b", share(unaware)}, "load balancer b to register the Pod", true},
      {input("b", registration{true}, "OK"), "load balancer b to register the Pod", true},
      {input("b", seated), "load balancer b to find the Pod healthy", true},
      {input("b", seated, "CRITICAL"), "load balancer b to find the Pod healthy: CRITICAL", true},
      {input("b", seated, "OK"), "", true},
      {input("b", registration{}), "", true},
      {input("b", std::nullopt), "", false},
      {{"b", share(registration_report{})}, "", false},
  };
  for (const auto& [second, awaited, uses_it] : cases) {
    const auto of_both = rules::assess_gate("uid-new", unaware.services, {content, second});
    CHECK_EQUAL(of_both.awaited, awaited);
    CAF_CHECK(of_both.is_used);
    CHECK_EQUAL(rules::assess_gate("uid-new", unaware.services, {second}).is_used, uses_it);
  }
}

// -- Leaving --------------------------------------------------------------------------------------

CAF_TEST(a terminating pod is drained and then removed) {
  settled_with({steady, {"old"}});
  CHECK_EQUAL(settled_with({steady, leaving}), strings{"old drained", "steady"});
  CHECK_EQUAL(settled_with({steady}), strings{"steady"});
}

CAF_TEST(a terminating pod that OCI never had is not added) {
  CHECK_EQUAL(settled_with({steady, leaving}), strings{"steady"});
}

CAF_TEST(terminating pods that still serve stay active until another is ready) {
  settled_with({{"old"}, {"stopped"}});
  CHECK_EQUAL(settled_with({leaving, stopped}), strings{"old", "stopped drained"});
  CHECK_EQUAL(settled_with({leaving, joining}), strings{"new", "old"});
  CHECK_EQUAL(settled_with({leaving, {"new"}}), strings{"new", "old drained"});
}

CAF_TEST(an address that a new pod has taken over is not drained) {
  settled_with({steady, {"old"}});
  CHECK_EQUAL(settled_with({steady, leaving, {"old"}}), strings{"old", "steady"});
}

CAF_TEST(a drain adds no backend and costs none and passes no limit) {
  CHECK_EQUAL(counterexample(200, drains_take_only_spare_room), "");
}

// -- Whose turn it is -----------------------------------------------------------------------------

CAF_TEST(endpoint writes take turns and let another write through after three) {
  CHECK_EQUAL(turns_among({"a", "b"}, false), strings{"a", "b", "a", "b", "a"});
  CHECK_EQUAL(turns_among({"a", "b"}, true), strings{"a", "b", "a", "other", "b"});
  CAF_CHECK(!write_scheduler{}.choose({}, std::nullopt));
}

CAF_TEST(a drain goes ahead of all other writes but not for ever) {
  strings expected(10, "b");
  expected.emplace_back("a");
  CHECK_EQUAL(turns_among({"a", "b"}, false, {"b"}, {}, 11), expected);
  expected.back() = "other";
  CHECK_EQUAL(turns_among({"b"}, true, {"b"}, {}, 11), expected);
}

CAF_TEST(the drain of the fallback proxy follows the other drains since its pods wait) {
  CHECK_EQUAL(turns_among({"proxy", "a"}, false, {"a", "proxy"}), strings(5, "a"));
  CHECK_EQUAL(turns_among({"a", "proxy"}, false, {"proxy"}).front(), "proxy");
}

CAF_TEST(a pod of the fallback proxy that has gone is removed before any drain) {
  CHECK_EQUAL(turns_among({"a", "proxy"}, false, {"a"}, {"proxy"}).front(), "proxy");
}

CAF_TEST(a write that stands in for a drain takes turns with drains and leads the rest) {
  CHECK_EQUAL(turns_among({"a"}, true, {"a"}, {}, 4, true), strings{"a", "other", "a", "other"});
  strings expected(10, "other");
  expected.emplace_back("proxy");
  CHECK_EQUAL(turns_among({"proxy"}, true, {"proxy"}, {}, 11, true), expected);
}

CAF_TEST(a set that no listener leads to holds no gate while writes are refused) {
  settled_with({steady, joining});
  model.observed.policies.clear();
  const auto while_stuck = [&](bool is_stuck) {
    return rules::registrations_in({model.wanted(), model.observed, model.ours, model.limits},
                                   model.placed(), model.supply, is_stuck);
  };
  CHECK_EQUAL(while_stuck(false).pods.size(), 1U);
  CAF_CHECK(while_stuck(true).pods.empty());
}

CAF_TEST(a move to the proxy does not wait for a certificate to be renewed) {
  settled_with({steady});
  auto wanted = model.wanted();
  auto& rule = wanted.policies.begin()->second.rules.front();
  rule.backend_set = model.ours.naming.default_set();
  model.observed.listeners.begin()->second.tls = oci::tls_settings{.certificate_name = "old"};
  wanted.listeners.begin()->second.tls = oci::tls_settings{.certificate_name = "new"};
  wanted.certificates["new"] = {"new"};
  const auto next =
      rules::next_structural_write({wanted, model.observed, model.ours, model.limits},
                                   {.routes_leaving_for_proxy = {rules::owner_of(rule)}});
  CHECK_EQUAL(to_string(next.value().change), "update routing policy troupe_http_80");
  CAF_CHECK(next.value().is_urgent);
}

CAF_TEST(a pod of the proxy that is leaving shows that OCI reaches the proxy) {
  const service_port target{{"system", "proxy"}, 443};
  service_report report;
  report.ready[target.key()] = {{"new", 8443}};
  report.leaving[target.key()] = {{"old", 8443}};
  const auto health_with = [&](const check_results& results) {
    const rules::names naming;
    return rules::health_of_proxy(
        {.services = {{target.service, share(report)}},
         .proxy = rules::proxy_supply{.target = target},
         .checks = oci::by_name<check_results>{{naming.default_set(), results}}},
        naming);
  };
  CAF_CHECK(health_with({}) == health_state::unchecked);
  CAF_CHECK(health_with({.passing = {{"old", 8443}}}) == health_state::healthy);
  CAF_CHECK(health_with({.passing = {{"old", 8443}}, .failing = {{"new", 8443}}})
            == health_state::unhealthy);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace rollout_suite
