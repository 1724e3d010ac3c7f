#define CAF_SUITE tuning

#include "actors/rules/compile/tuning.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/resolve/settings.hpp"
#include "test/actors/world/oci_checks.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/simulation.hpp"

namespace tuning_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

const oci::health_check http_check{.protocol = "HTTP", .path = "/healthz", .expected_status = 200};
const oci::cookie_persistence secure_cookie{.name = "id", .is_secure = true};

/// The route `cart`, on an HTTPS listener, to the Service `a`.
struct tuned_site {
  void tune(const std::string& service_name, const backend_tuning& tuning) {
    service_report report;
    report.ready[80] = pods(1, service_name == "a" ? 1 : 2);
    report.node_ports[80] = 30080;
    report.tuning[80] = tuning;
    model.supply.services[named(service_name).key] = share(report);
  }

  oci::backend_set settled_set() {
    model.settle();
    return model.observed.backend_sets.at(model.placed().sets.begin()->first);
  }

  std::string remark() const { return outcome_of(model, "cart").detail; }

  route_report route = simple_route("cart", "a");
  gateway_intent intent = intent_of("edge", {https_listener("https")});
  simulation model{.gateways = {serving({route}, intent)}};
};

shared<backend_policy> policy_on(const std::string& section, const std::string& name, int second) {
  backend_policy policy;
  policy.meta = named(name, second);
  policy.targets = {{named("a").key, section}};
  policy.tuning.algorithm = name;
  return share(policy);
}

service service_a() {
  service made;
  made.meta = named("a");
  made.ports = {{"web", 80}, {"admin", 81}};
  return made;
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(tuning_tests, tuned_site)

CAF_TEST(a policy costs one write and so does its removal) {
  tune("a", {});
  const auto plain = settled_set();
  tune("a", {http_check, "LEAST_CONNECTIONS", secure_cookie});
  CHECK_EQUAL(model.settle(), strings{"update backend set " + set_of("a")});
  const auto tuned = settled_set();
  CAF_CHECK(tuned.health == http_check && tuned.cookie == secure_cookie);
  CHECK_EQUAL(tuned.policy, "LEAST_CONNECTIONS");
  CHECK_EQUAL(remark(), "");
  tune("a", {});
  CHECK_EQUAL(model.settle().size(), 1U);
  CAF_CHECK(settled_set() == plain);
}

CAF_TEST(a Service that has not reported keeps its settings) {
  tune("a", {http_check, "IP_HASH", secure_cookie});
  model.settle();
  model.supply.services.clear();
  CHECK_EQUAL(model.settle(), strings{});
}

CAF_TEST(the Services of a weighted rule get only what they agree on) {
  route.rules.front().backends =
      backend_group{{{port_of("a")}, {port_of("b")}}, nullptr, "cart both"};
  model.gateways = {serving({route}, intent)};
  tune("a", {http_check, "IP_HASH"});
  tune("b", {http_check});
  const auto set = settled_set();
  CAF_CHECK(set.health == http_check && set.policy == "ROUND_ROBIN");
  CHECK_CONTAINS(remark(), "the algorithm of its BackendPolicy has no effect");
  CHECK_LACKS(remark(), "healthCheck");
}

CAF_TEST(a secure cookie gives way to a plain listener and returns after it) {
  tune("a", {.cookie = secure_cookie});
  CAF_CHECK(settled_set().cookie);
  auto with_plain = intent;
  with_plain.listeners.push_back(http_listener("http"));
  model.gateways = {serving({route}, with_plain)};
  CAF_CHECK(!settled_set().cookie);
  CHECK_CONTAINS(remark(), "a plain HTTP listener");
  model.gateways = {serving({route}, intent)};
  CAF_CHECK(settled_set().cookie);
}

CAF_TEST(a cookie would still lead to a drained backend so that goes in the next write) {
  tune("a", {.cookie = secure_cookie});
  model.settle();
  auto& report = model.supply.services.at(named("a").key);
  auto replaced = *report;
  replaced.leaving[80] = std::exchange(replaced.ready[80], pods(1, 2));
  report = share(replaced);
  model.step();
  CAF_CHECK(rules::backends_in(model.observed, set_of("a")).begin()->drain);
  CAF_CHECK(settled_set().backends == pods(1, 2));
}

CAF_TEST(through the nodes a check cannot have a port of its own) {
  model.supply.nodes = string_map{{"node", "10.1.0.1"}};
  tune("a", {http_check});
  CAF_CHECK(settled_set().health == http_check);
  tune("a", {oci::health_check{"TCP", 8081}});
  CAF_CHECK(settled_set().health == oci::health_check{});
  CHECK_CONTAINS(remark(), "the nodes do not have its port");
}

CAF_TEST(a policy for a port beats one for the Service and otherwise the oldest wins) {
  const std::vector all{policy_on("", "younger", 2), policy_on("", "older", 1),
                        policy_on("admin", "own", 3), policy_on("absent", "astray", 0)};
  const auto report = rules::report_on(service_a(), {}, {}, all);
  CHECK_EQUAL(report.tuning.at(80).algorithm, "older");
  CHECK_EQUAL(report.tuning.at(81).algorithm, "own");

  rules::policy_context around;
  around.found.services[named("a").key] = share(service_a());
  around.rivals.assign(all.begin(), all.end());
  around.gateways[named("edge").key] = "ours";
  strings reasons;
  for (const auto& each : all)
    reasons.push_back(
        rules::status_of(*each, around, is_our_entry, {}).at(0).conditions.at(0).reason);
  CHECK_EQUAL(reasons, strings{"Conflicted", "Accepted", "Accepted", "TargetNotFound"});
}

CAF_TEST(only a host whose idle timeout differs gets a listener of its own) {
  intent = intent_of("edge", {http_listener("a", 80, "a.io"), http_listener("b", 80, "b.io")});
  const auto listeners_under = [&](int for_a, int for_b) {
    intent.traffic.idle_timeouts = std::map<std::string, int>{{"a", for_a}, {"b", for_b}};
    model.gateways = {serving({}, intent)};
    model.settle();
    return model.observed.listeners.size();
  };
  const auto timeout_of = [&](const std::string& host) {
    return test::listener_meeting(model.observed, 80, host)->idle.connections;
  };
  CHECK_EQUAL(listeners_under(300, 300), 1U);
  CHECK_EQUAL(timeout_of("b.io"), 300);
  CHECK_EQUAL(listeners_under(300, 900), 2U);
  CAF_CHECK(timeout_of("a.io") == 300 && timeout_of("b.io") == 900);
  CHECK_EQUAL(listeners_under(60, 60), 1U);
  CHECK_EQUAL(timeout_of("b.io"), 0);
}

CAF_TEST(idle timeouts are merged by listener and held to their range) {
  using timeouts = std::map<std::string, int>;
  const auto settings_with = [](const timeouts& given) {
    gateway_settings settings;
    settings.traffic.idle_timeouts = given;
    return settings;
  };
  CAF_CHECK(rules::overlay(settings_with({{"a", 1}, {"b", 2}}), settings_with({{"b", 3}}))
                .traffic.idle_timeouts
            == timeouts{{"a", 1}, {"b", 3}});
  CAF_CHECK(!rules::check_settings(settings_with({{"a", 1}, {"b", 7200}})));
  for (const int seconds : {0, 7201})
    CHECK_CONTAINS(rules::check_settings(settings_with({{"a", seconds}})).value_or(""),
                   "idleTimeoutSeconds.a");
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace tuning_suite
