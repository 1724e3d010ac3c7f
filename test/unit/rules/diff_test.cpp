#define CAF_SUITE diff

#include "actors/rules/compile/compile.hpp"
#include "actors/rules/diff/policy_merge.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/evaluator.hpp"
#include "test/unit/support/simulation.hpp"

namespace diff_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using progress = route_outcome::progress;

const std::string update_policy = "update routing policy troupe_http_80";

/// The Services `a`, `b` and `c` have a pod each.
simulation wanting(const std::vector<route_report>& routes) {
  return {{serving(routes)}, {{"a", pods(1, 1)}, {"b", pods(1, 2)}, {"c", pods(1, 3)}}};
}

simulation settled_on(const std::vector<route_report>& routes) {
  auto model = wanting(routes);
  model.settle();
  return model;
}

std::string on_set(const std::string& verb, const std::string& service_name) {
  return verb + " backend set " + set_of(service_name);
}

rules::route_tag tag(const std::string& name) {
  return rules::tag_of({"HTTPRoute", {"shop", name}});
}

oci::routing_rule rule_of(const std::string& name, const std::string& condition,
                          const std::string& set = "set") {
  return {rules::rule_name({"HTTPRoute", {"shop", name}}, 0), condition, set};
}

route_outcome first_outcome(const simulation& model, const rules::failures& known = {}) {
  return model.outcomes(known).at(0);
}

} // namespace

CAF_TEST(a set exists with its backends before a policy names it) {
  auto model = wanting({simple_route("cart", "a")});
  CHECK_EQUAL(model.settle(),
              strings{"create backend set troupe_default", on_set("create", "a"),
                      "create rule set troupe_http_80", "create routing policy troupe_http_80",
                      "create listener troupe_http_80"});
  CAF_CHECK(model.observed.backend_sets.at(set_of("a")).backends == pods(1));
  CHECK_EQUAL(model.settle(), strings{});
}

CAF_TEST(45 routes to 15 Services cost 18 writes) {
  std::vector<route_report> routes;
  simulation model;
  for (int index = 0; index < 45; ++index) {
    const auto service_name = "s" + std::to_string(index % 15);
    routes.push_back(simple_route("r" + std::to_string(index), service_name));
    model.ready[service_name] = pods(2);
  }
  model.gateways = {serving(routes)};
  CHECK_EQUAL(model.settle().size(), 19U);
  CHECK_EQUAL(set_serving(model.observed, 80, {"/r44"}), set_of("s14"));
}

CAF_TEST(fifty new pods are one write) {
  auto model = settled_on({simple_route("cart", "a")});
  model.ready["a"] = pods(51);
  CHECK_EQUAL(model.settle(), strings{on_set("update", "a")});
}

CAF_TEST(a route that moves is filled then switched then cleaned up) {
  auto model = settled_on({simple_route("cart", "a")});
  model.gateways = {serving({simple_route("cart", "b")})};
  CHECK_EQUAL(model.settle(), strings{on_set("create", "b"), update_policy, on_set("delete", "a")});
}

CAF_TEST(a route waits for a set that exists but is stale) {
  auto model = settled_on({simple_route("cart", "a")});
  model.observed.backend_sets[set_of("b")] = {set_of("b"), pods(1, 99)};
  model.gateways = {serving({simple_route("cart", "b")})};
  CHECK_EQUAL(to_string(model.step(false).value().change), on_set("update", "b"));
}

CAF_TEST(at the slot limit a slot is freed first with a warning) {
  auto model = settled_on({simple_route("cart", "a"), simple_route("other", "c")});
  model.limits.backend_sets = 3;
  model.gateways = {serving({simple_route("cart", "b"), simple_route("other", "c")})};
  CHECK_CONTAINS(first_outcome(model).detail, "limit of 3 backend sets");
  CHECK_CONTAINS(model.step().value().warning, set_of("a"));
  CHECK_EQUAL(set_serving(model.observed, 80, {"/cart"}), "troupe_default");
  CHECK_EQUAL(set_serving(model.observed, 80, {"/other"}), set_of("c"));
  CHECK_EQUAL(model.settle(), strings{on_set("delete", "a"), on_set("create", "b"), update_policy});
}

CAF_TEST(leaving removes all that is ours and nothing else) {
  auto model = wanting({simple_route("cart", "a")});
  auto theirs = foreign_listener(443);
  theirs.backend_sets["troupe2_default"] = {"troupe2_default"};
  theirs.shape = {10, 20};
  theirs.groups = oci::security_groups{{"group"}};
  model.observed = theirs;
  model.settle();
  model.gateways.clear();
  CHECK_EQUAL(model.settle(),
              strings{"delete listener troupe_http_80", "delete routing policy troupe_http_80",
                      on_set("delete", "a"), "delete backend set troupe_default",
                      "delete rule set troupe_http_80"});
  CAF_CHECK(model.observed == theirs);
}

CAF_TEST(a set of ours stays while someone else uses it) {
  auto model = settled_on({simple_route("cart", "a")});
  model.observed.listeners["legacy"] = {"legacy", 443, set_of("a")};
  model.gateways.clear();
  model.settle();
  CHECK_EQUAL(keys_of(model.observed.backend_sets), strings{set_of("a")});
}

CAF_TEST(drift in any child is repaired) {
  auto model = settled_on({simple_route("cart", "a")});
  const auto before = model.observed;
  model.observed.backend_sets.at(set_of("a")).policy = "IP_HASH";
  model.observed.policies.at("troupe_http_80").rules.push_back({"manual", "", set_of("a")});
  model.observed.listeners.at("troupe_http_80").routing_policy.clear();
  CHECK_EQUAL(model.differences().size(), 3U);
  CHECK_EQUAL(model.settle().size(), 3U);
  CAF_CHECK(model.observed == before);
}

CAF_TEST(what never reported keeps what OCI holds for it) {
  auto model = settled_on({simple_route("silent", "a")});
  model.ours.frozen_routes = {tag("silent")};
  model.gateways = {serving({simple_route("cart", "b")})};
  CHECK_EQUAL(model.settle(), strings{on_set("create", "b"), update_policy});
  CHECK_EQUAL(set_serving(model.observed, 80, {"/silent"}), set_of("a"));
  model.ours.frozen_ports = {80};
  model.gateways.clear();
  CHECK_EQUAL(model.settle(), strings{});
}

CAF_TEST(a set that OCI refuses holds back only its own route) {
  auto model = wanting({simple_route("bad", "a"), simple_route("good", "b")});
  model.exclusions.backed_off_targets = {"backend set " + set_of("a")};
  model.settle();
  CHECK_EQUAL(set_serving(model.observed, 80, {"/good"}), set_of("b"));
  CHECK_EQUAL(set_serving(model.observed, 80, {"/bad"}), "troupe_default");
}

CAF_TEST(a suspect route is tried alone and last and a backed - off one not at all) {
  auto model = settled_on({simple_route("first", "a")});
  model.gateways = {serving({simple_route("first", "a"), simple_route("suspect", "a"),
                             simple_route("paused", "a"), simple_route("fresh", "a")})};
  model.exclusions = {.backed_off_routes = {tag("paused")}, .suspect_routes = {tag("suspect")}};
  CAF_CHECK(model.step().value().routes == std::set{tag("fresh")});
  CAF_CHECK(model.step().value().routes == std::set{tag("suspect")});
  CAF_CHECK(!model.step());
}

CAF_TEST(a held route keeps its rules and its rank in a merged policy) {
  const auto first = rule_of("first", "1");
  const auto held = rule_of("held", "2", "old");
  const auto last = rule_of("last", "3");
  const auto placeholder = rules::placeholder_rule("troupe_default");
  const struct {
    rules::rule_list wanted, observed, want;
  } cases[] = {
      {{first, rule_of("held", "2", "new"), last}, {held}, {first, held, last}},
      {{first, last}, {first, held, last}, {first, held, last}},
      {{rule_of("held", "changed"), last}, {held, first}, {held, last}},
      {{placeholder}, {first, held}, {held}},
      {{held}, {placeholder}, {placeholder}},
  };
  for (const auto& [wanted, observed, want] : cases)
    CAF_CHECK(rules::merge_rules(wanted, observed, {tag("held")}, "troupe_default") == want);
  CAF_CHECK(rules::changed_routes({first, held}, {held, last})
            == std::set{tag("first"), tag("last")});
}

CAF_TEST(a route is serving only once its rule and backends and listener are there) {
  auto model = wanting({simple_route("cart", "a")});
  for (int writes = 0; writes < 5; ++writes, model.step())
    CAF_CHECK(first_outcome(model).state == progress::pending);
  CAF_CHECK(first_outcome(model).state == progress::serving);
  model.ready["a"].clear();
  CAF_CHECK(first_outcome(model).state == progress::no_endpoints);
}

CAF_TEST(only a backend that differs by itself is written by itself) {
  using verb = oci::write::verb;
  auto model = settled_on({simple_route("cart", "a")});
  const auto lone_write_to = [&](std::set<oci::backend> backends) {
    model.ready["a"] = std::move(backends);
    const auto lone = model.step().value().change.lone_backend;
    return lone ? std::optional{lone->first} : std::nullopt;
  };
  CAF_CHECK(!lone_write_to(pods(3, 50)));
  CAF_CHECK(lone_write_to(pods(4, 50)) == verb::create);
  CAF_CHECK(!lone_write_to(pods(4, 51)));
  CAF_CHECK(lone_write_to(pods(3, 51)) == verb::remove);
  model.observed.backend_sets.at(set_of("a")).policy = "IP_HASH";
  CAF_CHECK(!lone_write_to(pods(4, 51)));
}

CAF_TEST(a virtual hostname keeps the name that it has and a new one gets a short one) {
  const rules::names naming;
  simulation model{{serving(
      {}, intent_of("edge", {https_listener("a", 443, "a.io"), https_listener("b", 443, "b.io"),
                             https_listener("c", 443, "c.io")}))}};
  const auto long_name = naming.long_hostname("b.io");
  model.observed.hostnames[long_name] = {long_name, "b.io"};
  model.settle();
  CAF_CHECK(model.observed.hostnames.contains(long_name));
  CHECK_EQUAL(model.observed.hostnames.at(naming.hostname("c.io")).name.size(), 16U);
}

CAF_TEST(a listener takes long header lines unless someone has set their limit) {
  auto model = settled_on({});
  auto& rules = model.observed.rule_sets.at("troupe_http_80").rules;
  CAF_CHECK(rules.raises_header_limit);
  rules = {.by_hand = {R"({"action":"HTTP_HEADER","httpLargeHeaderSizeInKB":64})"}};
  CHECK_EQUAL(model.settle(), strings{});
}

CAF_TEST(a failure reaches only the routes that it hinders) {
  const auto model = settled_on({simple_route("cart", "a")});
  const failure rejected{fault::rejected, "too big", "BAD_INPUT"};
  CAF_CHECK(first_outcome(model, {.overall = rejected}).state == progress::serving);
  CHECK_EQUAL(
      first_outcome(model, {.by_target = {{"backend set " + set_of("a"), rejected}}}).detail,
      "BAD_INPUT: too big");
}

CAF_TEST(only a load balancer that is tagged and unshared is destroyed) {
  const auto intent = intent_of("edge", {});
  const auto is_spared = [&](const oci::load_balancer& observed, bool is_shared) {
    return rules::reason_to_spare(intent, observed, is_shared, rules::names{},
                                  {rules::names{}, "here"})
        .has_value();
  };
  const string_map tags{{"troupe-gateway-uid", "uid-edge"}};
  CAF_CHECK(!is_spared({.tags = tags}, false));
  CAF_CHECK(is_spared({.tags = tags}, true));
  CAF_CHECK(is_spared({.tags = tags, .config = foreign_listener(443)}, false));
  CAF_CHECK(is_spared({.tags = {{"troupe-gateway-uid", "uid-other"}}}, false));
  CAF_CHECK(is_spared({}, false));
}

CAF_TEST(a held route and the newcomers together stay within the limits of a policy) {
  const auto with_rules = [](const std::string& name, std::size_t count, const char* service_name) {
    return report_of(name, std::vector(count, rule_to(service_name, exact("/" + name))));
  };
  auto model = settled_on({with_rules("shrinking", 75, "a")});
  model.gateways = {serving({with_rules("shrinking", 1, "b"), with_rules("new", 75, "c")})};
  model.exclusions.backed_off_targets = {"backend set " + set_of("b")};
  model.settle();
  CHECK_EQUAL(set_serving(model.observed, 80, {"/shrinking"}), set_of("a"));
  model.exclusions = {};
  model.settle();
  CHECK_EQUAL(set_serving(model.observed, 80, {"/new"}), set_of("c"));
}

CAF_TEST(a route stays until its successor no longer waits for TLS on another port) {
  auto old = report_of("old", {rule_to("a", {})});
  old.parents = {parent_named("edge", "http")};
  auto model = wanting({});
  model.gateways = {
      serving({old}, intent_of("edge", {http_listener("http"), http_listener("other", 443)}))};
  model.settle();
  model.gateways = {serving({report_of("new", {rule_to("a", {})})},
                            intent_of("edge", {http_listener("http"), https_listener("other")}))};
  while (model.step())
    CHECK_EQUAL(set_serving(model.observed, 80, {"/"}), set_of("a"));
  CAF_CHECK(model.differences().empty());
}

CAF_TEST(a policy that has lost its listener gives up its sets to a GRPC port) {
  const auto edge = intent_of("edge", {https_listener("https")});
  auto model = wanting({});
  model.limits.backend_sets = 3;
  model.gateways = {serving({simple_route("one", "a"), simple_route("two", "b")}, edge)};
  model.settle();
  model.observed.listeners.at("troupe_http_443").routing_policy.clear();
  model.gateways = {serving({as_grpc(report_of("calls", {over_tls(rule_to("c", {}))}))}, edge)};
  model.settle();
  CAF_CHECK(model.differences().empty());
}

} // namespace diff_suite
