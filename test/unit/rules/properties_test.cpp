#define CAF_SUITE properties
#include "test/unit/support/checks.hpp"

#include "actors/rules/condition_language.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/evaluator.hpp"
#include "test/unit/support/simulation.hpp"

#include <rapidcheck.h>

using namespace troupe;
using namespace troupe::testing;

namespace {

/// Empty if the property held. It fails by throwing.
std::string counterexample(int runs, void (*property)()) {
  const auto outcome =
      rc::detail::checkTestable([property] { property(); }, rc::detail::TestMetadata{},
                                rc::detail::TestParams{.seed = 20170115, .maxSuccess = runs});
  // The choices that led to a failure are bare numbers, so its description says more.
  if (outcome.is<rc::detail::FailureResult>())
    return outcome.get<rc::detail::FailureResult>().description;
  return outcome.is<rc::detail::SuccessResult>() ? "" : "the property could not be run";
}

void demand(bool is_met, const std::string& otherwise) {
  if (!is_met)
    throw std::runtime_error{otherwise};
}

// -- Generators. Small vocabularies make routes collide, which is where precedence matters. -------

int below(int bound) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound));
}

std::string one_of(const strings& choices) {
  return choices.at(static_cast<std::size_t>(below(static_cast<int>(choices.size()))));
}

template <class T>
void shuffle(std::vector<T>& items) {
  for (int left = static_cast<int>(items.size()); left > 1; --left)
    std::iter_swap(items.begin() + left - 1, items.begin() + below(left));
}

const strings hostnames{"a.x.io", "b.a.x.io", "x.io", "*.x.io", "*.a.x.io", "*.io"};
const strings services{"s0", "s1", "s2", "s3", "s4", "s5"};

route_match any_match() {
  route_match match{one_of({"/", "/", "/a", "/a/b", "/ab"}),
                    below(4) == 0 ? match_type::exact : match_type::prefix};
  for (const auto* name : {"Env", "tier"}) {
    if (below(5) == 4)
      match.headers.push_back({name, one_of({"on", "ON"})});
    if (below(5) == 4)
      match.query.push_back({name, one_of({"on", "ON"})});
  }
  return rules::normalized(match);
}

route_report any_route(int index) {
  auto route = report_of("r" + std::to_string(index), {}, below(3));
  route.parents = {parent_named(one_of({"edge", "edge", "side"}), one_of({"", "", "l0", "l1"}))};
  for (int count = below(3); count > 0; --count)
    route.hostnames.push_back(one_of(hostnames));
  for (int count = 1 + below(2); count > 0; --count) {
    auto& rule = route.rules.emplace_back(rule_to(one_of(services), any_match()));
    if (below(4) == 3)
      rule.matches.push_back(any_match());
    if (below(8) == 7)
      rule.backends.reset();
  }
  return route;
}

std::vector<route_report> any_routes() {
  std::vector<route_report> routes;
  for (int index = below(8); index > 0; --index)
    routes.push_back(any_route(index));
  return routes;
}

/// The API server admits no two listeners with the same port and hostname.
gateway_intent any_gateway(const std::string& name) {
  auto intent = intent_of(name, {}, below(2));
  std::set<std::pair<int, std::string>> distinct;
  for (int index = 0, count = 1 + below(3); index < count; ++index) {
    const auto door = http_listener("l" + std::to_string(index), 80 + (below(5) / 3),
                                    below(2) == 0 ? "" : one_of(hostnames));
    if (distinct.emplace(door.port, door.hostname).second)
      intent.listeners.push_back(door);
  }
  return intent;
}

web_request any_request(int port) {
  web_request request{one_of({"/", "/a", "/a/", "/a/b", "/a/bc", "/ab", "/A", "/a/b/c"})};
  request.headers["host"] =
      one_of({"a.x.io", "A.X.io", "b.a.x.io", "c.x.io", "x.io", "ax.io", "a.x.io.net"})
      + one_of({"", ":" + std::to_string(port)});
  for (auto* values : {&request.headers, &request.query})
    for (const auto* name : {"env", "tier", "Env"})
      if (below(2) == 1 && (values == &request.query || *name != 'E'))
        (*values)[name] = one_of({"on", "ON"});
  return request;
}

void choose_a_goal(simulation& model) {
  const auto routes = any_routes();
  model.gateways.clear();
  for (const auto* name : {"edge", "side"})
    if (below(5) < 4)
      model.gateways.push_back(serving(routes, any_gateway(name)));
  model.ready.clear();
  for (const auto& name : services)
    if (below(8) < 7)
      model.ready[name] = pods(below(5), 1 + below(4));
}

// -- The specification, read plainly: one request at a time, with no table. -----------------------

/// How well a hostname fits a host: below 0 for not at all, and exact above every wildcard.
int fit(const std::string& hostname, const std::string& host) {
  const auto length = static_cast<int>(hostname.size());
  if (hostname.starts_with("*"))
    return host.ends_with(hostname.substr(1)) ? length : -1;
  if (hostname.empty())
    return 0;
  return hostname == host ? 1000 : -1;
}

/// A route that is wider than its listener stands for the listener's hostname.
int fit(const route_report& route, const listener& door, const std::string& host) {
  int best = route.hostnames.empty() ? 0 : -1;
  for (const auto& hostname : route.hostnames)
    best = std::max(best, fit(hostname, host));
  return best < 0 ? best : std::max(best, fit(door.hostname, host));
}

bool has_all(const std::vector<value_match>& tests, const string_map& values) {
  return std::ranges::all_of(tests, [&](const value_match& test) {
    return values.contains(test.name) && values.at(test.name) == test.value;
  });
}

bool accepts(const route_match& match, const web_request& request) {
  const bool is_below = match.path == "/" || request.path.starts_with(match.path + "/");
  return (request.path == match.path || (match.path_type == match_type::prefix && is_below))
         && has_all(match.headers, request.headers) && has_all(match.query, request.query);
}

const listener* listener_for(const gateway_intent& edge, int port, const std::string& host) {
  const listener* best = nullptr;
  for (const auto& door : edge.listeners)
    if (door.port == port
        && fit(door.hostname, host) > (best == nullptr ? -1 : fit(best->hostname, host)))
      best = &door;
  return best;
}

bool is_attached(const route_report& route, const listener& door) {
  const auto& parent = route.parents.front();
  return parent.key.name == "edge"
         && (parent.section_name.empty() || parent.section_name == door.name);
}

std::string specified_set(const gateway_intent& edge, std::vector<route_report> routes, int port,
                          const web_request& request) {
  const auto& authority = request.headers.at("host");
  const auto host = lower_case(authority.substr(0, authority.find(':')));
  const auto* door = listener_for(edge, port, host);
  std::erase_if(routes, [&](const route_report& route) {
    return door == nullptr || !is_attached(route, *door) || fit(route, *door, host) < 0;
  });
  std::ranges::sort(routes, {}, [](const route_report& route) {
    return route.meta.created_at + to_string(route.meta.key);
  });

  std::tuple<int, bool, std::size_t, std::size_t, std::size_t> best{-1, false, 0, 0, 0};
  std::optional<service_port> backend;
  for (const auto& route : routes)
    for (const auto& rule : route.rules)
      for (const auto& match : rule.matches) {
        const std::tuple score{fit(route, *door, host), match.path_type == match_type::exact,
                               match.path.size(), match.headers.size(), match.query.size()};
        if (accepts(match, request) && score > best) {
          best = score;
          backend =
              rule.backends ? std::optional{rule.backends->members.at(0).target} : std::nullopt;
        }
      }
  return backend ? set_of(backend->service.name) : "troupe_default";
}

// -- Properties -----------------------------------------------------------------------------------

void policy_equals_specification() {
  const auto edge = any_gateway("edge");
  const auto routes = any_routes();
  const auto config = simulation{{serving(routes, edge)}}.wanted();
  for (int count = 0; count < 20; ++count) {
    const int port = (count % 2 == 0 ? edge.listeners.front() : edge.listeners.back()).port;
    const auto request = any_request(port);
    demand(set_serving(config, port, request) == specified_set(edge, routes, port, request),
           "wrong backend for " + request.headers.at("host") + request.path);
  }
}

void order_makes_no_difference() {
  simulation model{.limits = {.backend_sets = 4, .backends = 6, .conditions_per_policy = 30}};
  choose_a_goal(model);
  const auto before = model.wanted();
  shuffle(model.gateways);
  for (auto& gateway : model.gateways) {
    auto intent = *gateway.intent;
    shuffle(intent.listeners);
    gateway.intent = share(intent);
    shuffle(gateway.routes);
  }
  demand(model.wanted() == before, "the order changed the configuration");
}

/// What someone at the OCI console could do to our children.
void drift(oci::configuration& config) {
  if (below(4) == 3)
    config.listeners.erase("troupe_http_80");
  if (const auto door = config.listeners.find("troupe_http_81");
      door != config.listeners.end() && below(4) == 3)
    door->second.routing_policy.clear();
  if (const auto set = config.backend_sets.find(set_of(one_of(services)));
      set != config.backend_sets.end())
    set->second = {.name = set->first, .policy = "IP_HASH"};
}

void converge_within(const oci::limits& limits) {
  simulation model{.limits = limits};
  if (below(2) == 1)
    model.observed = foreign_listener(81 + below(2));
  // Goals that are given up midway leave the states from which the last must be reached.
  for (int goals = 0; goals < 2; ++goals) {
    choose_a_goal(model);
    for (int writes = below(12); writes > 0; --writes)
      model.step(below(2) == 0);
    drift(model.observed);
  }
  choose_a_goal(model);
  for (int writes = below(6); writes > 0; --writes)
    model.step(below(2) == 0);
  model.settle();
  for (const auto& target : model.differences())
    demand(false, "the writes ended with " + target + " not as wanted");
}

void converge_with_few_slots() {
  converge_within({.listeners = 2, .backend_sets = 4, .backends = 6});
}

void converge_with_few_conditions() {
  converge_within({.listeners = 2, .backend_sets = 4, .conditions_per_policy = 16});
}

} // namespace

CAF_TEST(the compiled policy routes as the specification says) {
  CHECK_EQUAL(counterexample(300, policy_equals_specification), "");
}

CAF_TEST(the order of the inputs never changes the output) {
  CHECK_EQUAL(counterexample(200, order_makes_no_difference), "");
}

CAF_TEST(valid writes reach any goal when slots are few) {
  CHECK_EQUAL(counterexample(500, converge_with_few_slots), "");
}

CAF_TEST(valid writes reach any goal when conditions are few) {
  CHECK_EQUAL(counterexample(500, converge_with_few_conditions), "");
}
