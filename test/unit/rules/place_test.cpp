#define CAF_SUITE place

#include "actors/rules/core/age.hpp"
#include "actors/rules/resolve/settings.hpp"
#include "actors/rules/status/reasons.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/evaluator.hpp"
#include "test/unit/support/simulation.hpp"

namespace place_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

/// The Service of each entry of port 80's table.
strings ranking(const std::vector<route_report>& routes) {
  const auto input = serving(routes);
  strings services;
  for (const auto& entry : rules::rank({{&input, input.intent->listeners.data()}}))
    services.push_back(entry.backends()->members.at(0).target.service.name);
  return services;
}

route_report on_host(const std::string& name, const std::string& hostname,
                     const route_match& match) {
  auto report = report_of(name, {rule_to(name, match)});
  report.hostnames = {hostname};
  return report;
}

strings rejected_routes(const simulation& model) {
  strings refused;
  for (const auto& [key, route] : model.placed().routes)
    if (route.rejected)
      refused.push_back(key.name);
  return refused;
}

std::string route_rejection(const simulation& model, const std::string& name) {
  return rules::describe(model.placed().routes.at({"shop", name}).rejected);
}

std::string port_rejection(const simulation& model, const std::string& name, int port) {
  return model.placed().rejected_listeners[{"shop", name}][{port, ""}].message;
}

std::set<oci::backend> wanted_backends(const simulation& model, const std::string& service_name) {
  return model.wanted().backend_sets.at(set_of(service_name)).backends;
}

} // namespace

CAF_TEST(matches rank by path then headers then query parameters) {
  const value_match a{"a", "1"};
  const value_match b{"b", "1"};
  CHECK_EQUAL(
      ranking(
          {report_of("old", {rule_to("root", prefix("/")), rule_to("queries", {.query = {a, b}}),
                             rule_to("header", {.headers = {a}}), rule_to("short", prefix("/a"))}),
           report_of("new",
                     {rule_to("query", {.query = {a}}), rule_to("headers", {.headers = {a, b}}),
                      rule_to("long", prefix("/a/b")), rule_to("exact", exact("/"))},
                     1)}),
      strings{"exact", "long", "short", "headers", "header", "queries", "query", "root"});
}

CAF_TEST(hostnames rank before matches) {
  CHECK_EQUAL(
      ranking({report_of("any", {rule_to("any", exact("/a"))}),
               on_host("wide", "*.io", prefix("/a")), on_host("narrow", "*.longer.io", prefix("/")),
               on_host("exact", "a.io", prefix("/"))}),
      strings{"exact", "narrow", "wide", "any"});
}

CAF_TEST(ties go to the oldest route then the alphabet then the first rule) {
  CHECK_EQUAL(ranking({report_of("b", {rule_to("b", {})}, 1),
                       report_of("a", {rule_to("a2", {}), rule_to("a1", {})}, 1),
                       report_of("z", {rule_to("z", {})}, 0)}),
              strings{"z", "a2", "a1", "b"});
  // The text `namespace/name` decides, and a hyphen sorts before a slash.
  CAF_CHECK(rules::is_older(metadata{.key = {"a-b", "x"}}, {.key = {"a", "x"}}));
}

CAF_TEST(a route counts once however often it names the Gateway and never if it names another) {
  auto twice = simple_route("twice", "twice");
  twice.parents.push_back(parent_named("edge", "http"));
  auto stranger = simple_route("stranger", "stranger");
  stranger.parents = {parent_named("other"), {.type = {"", "Service"}, .key = {"", "edge"}}};
  CHECK_EQUAL(ranking({twice, stranger}), strings{"twice"});
}

CAF_TEST(a request stays with its most specific listener) {
  auto wide = report_of("wide", {rule_to("wide", prefix("/"))});
  wide.parents = {parent_named("edge", "wide")};
  auto narrow = simple_route("narrow", "narrow");
  narrow.parents = {parent_named("edge", "narrow")};
  const auto edge =
      intent_of("edge", {http_listener("wide", 80, "*.io"), http_listener("narrow", 80, "a.io")});
  const auto config = simulation{{serving({wide, narrow}, edge)}}.wanted();
  CHECK_EQUAL(set_serving(config, 80, {"/narrow", {{"host", "a.io"}}}), set_of("narrow"));
  CHECK_EQUAL(set_serving(config, 80, {"/other", {{"host", "a.io"}}}), "troupe_default");
  CHECK_EQUAL(set_serving(config, 80, {"/narrow", {{"host", "b.io"}}}), set_of("wide"));
}

CAF_TEST(a rule with no backend fails closed) {
  const auto config = simulation{{serving({report_of("broken", {{{prefix("/a")}}}),
                                           report_of("rest", {rule_to("rest", {})})})}}
                          .wanted();
  CHECK_EQUAL(set_serving(config, 80, {"/a"}), "troupe_default");
  CAF_CHECK(config.backend_sets.at("troupe_default").backends.empty());
}

CAF_TEST(the newest route is refused a seventeenth set and admitted when room appears) {
  std::vector routes{simple_route("a-newest", "extra", 30), simple_route("sharer", "s3", 40)};
  for (int index = 0; index < 15; ++index)
    routes.push_back(simple_route("r" + std::to_string(index), "s" + std::to_string(index), index));
  simulation model{{serving(routes)}};
  CHECK_EQUAL(rejected_routes(model), strings{"a-newest"});
  CHECK_CONTAINS(route_rejection(model, "a-newest"), "16 backend sets");
  CHECK_EQUAL(model.wanted().backend_sets.size(), 16U);
  CHECK_EQUAL(set_serving(model.wanted(), 80, {"/a-newest"}), "troupe_default");
  model.gateways.front().routes.pop_back();
  CHECK_EQUAL(rejected_routes(model), strings{});
}

CAF_TEST(a policy has limits on conditions and rules and a large route keeps out no small one) {
  const struct {
    route_match match;
    std::size_t room;
    const char* limit;
  } cases[] = {
      {exact("/a"), 100, "100 rules"},
      {{"/a", match_type::prefix, {{"env", "on"}, {"tier", "web"}}}, 50, "200 conditions"}};
  for (const auto& [match, room, limit] : cases) {
    const auto with_rules = [&](const std::string& name, std::size_t count, int second) {
      auto own = match;
      own.path += name;
      return report_of(name, std::vector(count, rule_to("cart", own)), second);
    };
    const simulation model{{serving({with_rules("old", room - 2, 0), with_rules("large", 3, 1),
                                     with_rules("small", 2, 2), with_rules("last", 1, 3)})}};
    CHECK_EQUAL(rejected_routes(model), strings{"large", "last"});
    CHECK_CONTAINS(route_rejection(model, "large"), limit);
  }
}

CAF_TEST(within one second the route that is served keeps its room) {
  simulation model{{serving({simple_route("z", "z")})}};
  model.limits.backend_sets = 2;
  model.settle();
  model.gateways = {serving({simple_route("a", "a"), simple_route("z", "z")})};
  CHECK_EQUAL(rejected_routes(model), strings{"a"});
}

CAF_TEST(foreign listeners and sets take their ports and slots) {
  const auto edge =
      intent_of("edge", {http_listener("a", 80), http_listener("b", 81), http_listener("c", 82)});
  simulation model{{serving({simple_route("old", "a"), simple_route("new", "b", 1)}, edge)}};
  model.observed = foreign_listener(80);
  model.limits = {.listeners = 2, .backend_sets = 3};
  CHECK_EQUAL(keys_of(model.placed().tables), std::vector{81});
  CHECK_CONTAINS(port_rejection(model, "edge", 80), "legacy");
  CHECK_CONTAINS(port_rejection(model, "edge", 82), "2 listeners");
  CHECK_EQUAL(rejected_routes(model), strings{"new"});
  model.limits.backend_sets = 1;
  CHECK_CONTAINS(port_rejection(model, "edge", 81), "1 backend sets");
}

CAF_TEST(on a shared load balancer the older Gateway has the port and the settings) {
  auto older = intent_of("z-older", {http_listener("http")}, 0);
  older.maximum_mbps = 50;
  auto newer = intent_of("edge", {http_listener("http"), http_listener("alt", 81)}, 1);
  newer.maximum_mbps = 500;
  newer.groups = oci::security_groups{{"group"}};
  simulation model{{serving({simple_route("cart", "cart")}, newer), serving({}, older)}};
  model.observed.shape = {20, 100};
  CHECK_CONTAINS(port_rejection(model, "edge", 80), "shop/z-older");
  const auto config = model.wanted();
  CHECK_EQUAL(set_serving(config, 80, {"/cart"}), "troupe_default");
  CHECK_EQUAL(set_serving(config, 81, {"/cart"}), set_of("cart"));
  CAF_CHECK(config.shape == oci::bandwidth{20, 50});
  CAF_CHECK(config.groups == newer.groups);
}

CAF_TEST(the largest set gives way and keeps the backends that it has) {
  simulation model{{serving({simple_route("big", "big"), simple_route("small", "small")})},
                   {{"big", pods(9)}, {"small", pods(2)}}};
  model.observed = foreign_listener(443, 3);
  model.observed.backend_sets[set_of("big")] = {set_of("big"), pods(5, 5)};
  model.limits.backends = 10;
  CAF_CHECK(wanted_backends(model, "small") == pods(2));
  CAF_CHECK(wanted_backends(model, "big") == pods(5, 5));
}

CAF_TEST(unknown endpoints are not empty ones) {
  simulation model{{serving({simple_route("cart", "cart")})}};
  model.observed.backend_sets[set_of("cart")] = {set_of("cart"), pods(2)};
  CAF_CHECK(wanted_backends(model, "cart") == pods(2));
  model.ready["cart"] = {};
  CAF_CHECK(wanted_backends(model, "cart").empty());
}

CAF_TEST(half a bandwidth range is completed to a valid one) {
  CAF_CHECK(rules::complete_bandwidth({}, {}) == oci::bandwidth{10, 100});
  CAF_CHECK(rules::complete_bandwidth(400, {}) == oci::bandwidth{400, 400});
  CAF_CHECK(rules::complete_bandwidth({}, 20, {50, 80}) == oci::bandwidth{20, 20});
}

} // namespace place_suite
