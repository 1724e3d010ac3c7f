#define CAF_SUITE properties
#include "test/unit/support/checks.hpp"

#include "adapters/oci/wire.hpp"
#include "test/actors/world/oci_checks.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/property.hpp"
#include "test/unit/support/specification.hpp"

namespace properties_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using variety = scenario::variety;

const oci::limits ample{.listeners = 99, .backend_sets = 99, .conditions_per_policy = 9999};
const oci::limits few_listeners{
    .listeners = 4, .hostnames = 2, .rule_set_rules = 4, .rules_per_rule_set = 3};

// -- What OCI is given ----------------------------------------------------------------------------

void check_requests(const scenario& cluster, const simulation& model) {
  const specification expected{cluster, model};
  if (model.limits == ample)
    expected.check_rejections();
  const auto violation = test::oci_checks{model.wanted(), model.limits}.first_violation();
  demand(violation.empty(), violation);
  for (int count = 0; count < 12; ++count) {
    for (const int port : scenario_ports) {
      const auto request = any_request(port);
      try {
        expected.check(port, request);
      } catch (const std::runtime_error& broken) {
        demand(false, describe(port, request) + ": " + broken.what() + " in "
                          + oci::encode(model.wanted()).str());
      }
    }
  }
}

void configuration_equals_specification() {
  const scenario cluster{one_in(4) ? variety::plain : variety::full};
  check_requests(cluster, serving_all_of(cluster, ample));
}

/// What OCI already serves has a say in who is suspended, so it starts from another scenario.
void limits_cost_only_what_is_reported() {
  auto limits = few_listeners;
  limits.backend_sets = 2 + static_cast<std::size_t>(below(8));
  limits.conditions_per_policy = 4 + static_cast<std::size_t>(below(60));
  const scenario cluster{variety::full};
  auto model = serving_all_of(scenario{variety::full}, limits);
  model.observed = model.wanted();
  model.gateways = cluster.inputs();
  check_requests(cluster, model);
}

void no_newer_route_gains_refused_requests() {
  scenario cluster{variety::full};
  for (auto& each : cluster.routes) {
    if (each->id().kind != http_route::type.name || !one_in(3))
      continue;
    auto edited = static_cast<const http_route&>(*each);
    edited.rules.front().matches.front().method = "GET";
    each = share(edited);
  }
  auto limits = ample;
  if (one_in(2))
    limits.conditions_per_policy = 4 + static_cast<std::size_t>(below(30));
  auto model = serving_all_of(cluster, limits);
  const specification expected{cluster, model};
  for (int count = 0; count < 24; ++count)
    for (const int port : scenario_ports)
      expected.check_no_newer_route_gains(port, any_request(port));
}

void order_makes_no_difference() {
  const auto kinds = one_in(3) ? variety::plain : variety::full;
  scenario cluster{kinds};
  auto model = serving_all_of(
      cluster,
      {.backend_sets = 4, .backends = 6, .conditions_per_policy = 30, .rule_set_rules = 4});
  const auto before = model.wanted();
  shuffle(cluster.gateways);
  shuffle(cluster.sets);
  shuffle(cluster.routes);
  // Among HTTPS listeners the first decides the port's TLS, so there the order has a meaning.
  if (kinds == variety::plain)
    for (auto& each : cluster.gateways)
      shuffle(each.listeners);
  model.gateways = cluster.inputs();
  demand(model.wanted() == before, "the order changed the configuration");
}

// -- How it gets there ----------------------------------------------------------------------------

void choose_a_desired_state(simulation& model, variety kinds) {
  model.gateways = scenario{kinds}.inputs();
  model.ready.clear();
  for (const auto& name : scenario_services)
    if (!one_in(8))
      model.ready[name] = pods(below(5), 1 + below(4));
}

/// What someone at the OCI console could do to our children.
void drift(oci::configuration& config) {
  if (one_in(4))
    config.listeners.erase("troupe_http_80");
  if (const auto listener = config.listeners.find("troupe_http_443");
      listener != config.listeners.end() && one_in(4))
    listener->second.routing_policy.clear();
  if (const auto set = config.backend_sets.find(set_of(one_of(scenario_services)));
      set != config.backend_sets.end())
    set->second = {.name = set->first, .policy = "IP_HASH"};
}

void converge_within(const oci::limits& limits) {
  const auto kinds = one_in(3) ? variety::plain : variety::full;
  simulation model{.limits = limits};
  if (one_in(3))
    model.observed = foreign_listener(one_of<int>({443, 444}));
  // Desired states that are given up midway leave the states from which the last must be reached.
  for (int desired_states = 0; desired_states < 2; ++desired_states) {
    choose_a_desired_state(model, kinds);
    for (int writes = below(24); writes > 0 && model.step(below(2) == 0);)
      --writes;
    drift(model.observed);
  }
  choose_a_desired_state(model, kinds);
  for (int writes = below(6); writes > 0; --writes)
    model.step(below(2) == 0);
  model.settle();
  const bool keeps_old_rules = !model.placed().kept_routes.empty();
  for (const auto& target : model.differences())
    demand(keeps_old_rules && target.starts_with("routing policy"),
           "the writes ended with " + target
               + " not as wanted: " + oci::encode(model.observed).str() + " is not "
               + oci::encode(model.wanted()).str());
}

void converge_with_few_slots() {
  converge_within({.listeners = 2, .backend_sets = 4, .backends = 6});
}

void converge_with_few_conditions() {
  converge_within({.listeners = 2, .backend_sets = 4, .conditions_per_policy = 16});
}

void converge_with_few_listeners() {
  converge_within(few_listeners);
}

/// Nothing if the request gets no connection, or gets 502.
std::optional<treatment> answer_to(const oci::configuration& config, int port,
                                   const web_request& request) {
  if (test::listener_meeting(config, port, "") == nullptr)
    return std::nullopt;
  auto given = treatment_of(config, port, request);
  if (!given.redirection && config.backend_sets.at(given.backend_set).backends.empty())
    return std::nullopt;
  return given;
}

/// No client is served on both sides of a change in this.
std::pair<std::string, bool> spoken_on(int port, const oci::configuration& config) {
  const auto& listener = *test::listener_meeting(config, port, "");
  return {listener.protocol, listener.tls.has_value()};
}

oci::listener_rules rules_met(const oci::configuration& config, int port,
                              const web_request& request) {
  return rules::rules_of(*test::listener_meeting(config, port, host_of(request)), config);
}

struct journey {
  std::vector<oci::configuration> states;
  /// Each leads to the state after its own index.
  std::vector<rules::planned_write> writes;
};

void check_served_throughout(const journey& made, int port, const web_request& request) {
  const auto before = answer_to(made.states.front(), port, request);
  const auto after = answer_to(made.states.back(), port, request);
  if (!before || !after
      || spoken_on(port, made.states.front()) != spoken_on(port, made.states.back()))
    return;
  const auto old_rules = rules_met(made.states.front(), port, request);
  const auto new_rules = rules_met(made.states.back(), port, request);
  // No order helps a host whose rule set both gains and loses, and a rule waits for its header
  // edits. Requests may then fail closed for a while.
  const bool may_fail =
      !std::ranges::includes(old_rules.header_edits, new_rules.header_edits)
      || (!rules::includes(old_rules, new_rules) && !rules::includes(new_rules, old_rules));
  std::string so_far;
  for (std::size_t index = 0; index < made.writes.size(); ++index) {
    if (!made.writes[index].warning.empty())
      return;
    so_far += "; " + to_string(made.writes[index].change);
    const auto now = answer_to(made.states[index + 1], port, request);
    if (now ? now->certificate != before->certificate && now->certificate != after->certificate
            : !may_fail)
      demand(false, describe(port, request) + (now ? " meets a wrong certificate" : " fails")
                        + so_far + ": from " + oci::encode(made.states.front()).str() + " to "
                        + oci::encode(made.states.back()).str());
  }
}

void served_hosts_stay_served() {
  scenario cluster{variety::full};
  auto model = serving_all_of(cluster, ample);
  journey made{{model.observed = model.wanted()}};
  scenario next{variety::full};
  // Changing one side at a time leaves more requests that are served at both ends.
  if (one_in(2))
    next.routes = cluster.routes;
  else if (one_in(2))
    std::tie(next.gateways, next.sets) = std::tie(cluster.gateways, cluster.sets);
  model.gateways = next.inputs();
  while (const auto write = model.step()) {
    made.writes.push_back(*write);
    made.states.push_back(model.observed);
    demand(made.writes.size() < 200, "the writes never end");
  }
  for (int count = 0; count < 12; ++count)
    for (const int port : scenario_ports)
      check_served_throughout(made, port, any_request(port));
}

} // namespace

CAF_TEST(the compiled configuration serves as the specification says) {
  CHECK_EQUAL(counterexample(300, configuration_equals_specification), "");
}

CAF_TEST(small limits are never passed and cost only what is reported) {
  CHECK_EQUAL(counterexample(200, limits_cost_only_what_is_reported), "");
}

CAF_TEST(no route gains the requests of an older one that is refused) {
  CHECK_EQUAL(counterexample(300, no_newer_route_gains_refused_requests), "");
}

CAF_TEST(the order of the inputs never changes the output) {
  CHECK_EQUAL(counterexample(200, order_makes_no_difference), "");
}

CAF_TEST(valid writes reach any desired state when slots are few) {
  CHECK_EQUAL(counterexample(200, converge_with_few_slots), "");
}

CAF_TEST(valid writes reach any desired state when conditions are few) {
  CHECK_EQUAL(counterexample(200, converge_with_few_conditions), "");
}

CAF_TEST(valid writes reach any desired state when listeners and rules are few) {
  CHECK_EQUAL(counterexample(200, converge_with_few_listeners), "");
}

CAF_TEST(what is served before and after a change is served throughout or warned of) {
  CHECK_EQUAL(counterexample(300, served_hosts_stay_served), "");
}

} // namespace properties_suite
