#define CAF_SUITE admission

#include "actors/rules/place/place.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/evaluator.hpp"
#include "test/unit/support/simulation.hpp"
#include "test/unit/support/with_proxy.hpp"

namespace admission_suite {

// What becomes of routes that do not fit, where there is no fallback proxy.

using namespace troupe;
using namespace troupe::testing;

namespace {

struct full_load_balancer : simulation {
  full_load_balancer() { ready = {{"a", pods(1)}, {"b", pods(1, 11)}, {"c", pods(1, 21)}}; }

  strings serve(const std::vector<route_report>& routes) {
    gateways = {serving(routes)};
    return settle();
  }

  std::string set_for(const std::string& path, const std::string& host = "x.io") const {
    return set_serving(observed, 80, {path, {{"host", host}}});
  }

  std::string detail_of(const std::string& name) const { return outcome_of(*this, name).detail; }

  const route_report rest = report_of("rest", {rule_to("a", {})});
};

route_report with_paths(const std::string& name, const strings& paths, int second) {
  return report_of(
      name, map_to_vector(paths, [](const auto& path) { return rule_to("b", prefix(path)); }),
      second);
}

/// The route `post`, which tests the method.
route_report posting_to(const std::string& path) {
  return written::route_of("post", {written::forwarding(written::posting(path))}, 9);
}

const std::string closed = "troupe_default";

} // namespace

CAF_TEST_FIXTURE_SCOPE(admission_tests, full_load_balancer)

CAF_TEST(an edit that does not fit keeps the last good rules and puts no newer route out) {
  limits.backend_sets = 3;
  const auto young = simple_route("young", "b", 9);
  serve({simple_route("old", "a"), young});
  auto grown = report_of("old", {rule_to("a", prefix("/old")), rule_to("c", prefix("/more"))});
  CHECK_EQUAL(serve({grown, young}), strings{});
  CHECK_CONTAINS(detail_of("old"), "3 backend sets");
  CHECK_CONTAINS(detail_of("old"), "keeps the rules that it had");
  serve({grown});
  CHECK_EQUAL(set_for("/more"), set_of("c"));
}

CAF_TEST(the old rules serve beside the guards for the new ones) {
  limits.backend_sets = 3;
  serve({rest, simple_route("cart", "b")});
  serve({rest, report_of("cart", {rule_to("b", prefix("/cart")), rule_to("c", prefix("/pay"))})});
  CHECK_EQUAL(set_for("/cart"), set_of("b"));
  CHECK_EQUAL(set_for("/pay"), closed);
  CHECK_EQUAL(set_for("/"), set_of("a"));
}

CAF_TEST(old rules keep their rank among the routes that come later) {
  limits.backend_sets = 3;
  const auto grown = report_of(
      "cart", {rule_to("b", prefix("/b")), rule_to("c", prefix("/c")), rule_to("d", prefix("/d"))});
  serve({simple_route("cart", "b")});
  serve({grown});
  serve({grown, rest, report_of("items", {rule_to("a", prefix("/cart/items"))}),
         report_of("admin", {rule_to("c", prefix("/cart/admin"))}, 9)});
  CHECK_EQUAL(set_for("/cart"), set_of("b"));
  CHECK_EQUAL(set_for("/cart/items"), set_of("a"));
  CHECK_EQUAL(set_for("/cart/admin"), closed);
}

CAF_TEST(old rules go if they lead to another namespace that the route no longer names) {
  limits.backend_sets = 2;
  auto granted = simple_route("cart", "b");
  granted.rules[0].backends.value().members[0].target.service.ns = "other";
  serve({granted});
  serve({report_of("cart", {rule_to("a", prefix("/a")), rule_to("c", prefix("/c"))})});
  CHECK_EQUAL(set_for("/cart"), closed);
}

CAF_TEST(old rules go if the route has lost their listener) {
  limits.backend_sets = 2;
  const auto edge =
      intent_of("edge", {http_listener("x", 80, "x.io"), http_listener("y", 80, "y.io")});
  gateways = {serving({simple_route("cart", "b")}, edge)};
  settle();
  auto grown = report_of("cart", {rule_to("b", prefix("/cart")), rule_to("c", prefix("/c"))});
  grown.parents = {parent_named("edge", "y")};
  gateways = {serving({grown}, edge)};
  settle();
  CHECK_EQUAL(set_for("/cart"), closed);
}

CAF_TEST(old rules go once the route has lost a backend or gained TLS) {
  limits.backend_sets = 3;
  const lowered_rule broken{.matches = {prefix("/cart")},
                            .why_closed = reason{cause::broken_backend}};
  for (const auto& first : {broken, over_tls(rule_to("b", prefix("/cart")))}) {
    serve({rest, simple_route("cart", "b")});
    serve(
        {rest, report_of("cart", {first, rule_to("c", prefix("/c")), rule_to("d", prefix("/d"))})});
    CHECK_EQUAL(set_for("/cart"), closed);
  }
}

CAF_TEST(old rules keep their own filters and no others) {
  limits.backend_sets = 3;
  const auto cart = report_of("cart", {rule_to("b", prefix("/cart")), redirecting(prefix("/old"))});
  const auto grown =
      report_of("cart", {rule_to("b", prefix("/cart")), rule_to("c", prefix("/pay"))});
  const auto blog = report_of("blog", {redirecting(prefix("/blog"))});
  const auto news = report_of("news", {redirecting(prefix("/news"))});
  serve({rest, cart, blog, news});
  serve({rest, grown, simple_route("blog", "a"), news,
         report_of("below", {rule_to("a", prefix("/old/x"))})});
  CHECK_EQUAL(set_for("/blog"), set_of("a"));
  for (const auto* path : {"/old", "/news"})
    CAF_CHECK(treatment_of(observed, 80, {path, {{"host", "x.io"}}}).redirection.has_value());
  CHECK_CONTAINS(detail_of("below"), "rule sets stay as they are");
}

CAF_TEST(old rules do not keep the header modifier of another host) {
  limits.backend_sets = 3;
  const auto on = [](route_report route, const std::string& host) {
    route.hostnames = {host};
    return route;
  };
  serve({on(simple_route("cart", "b"), "x.io"),
         on(report_of("blog", {editing(rule_to("a", {}), "blog")}), "y.io")});
  serve({on(report_of("cart", {rule_to("b", prefix("/cart")), rule_to("c", prefix("/c"))}), "x.io"),
         on(report_of("blog", {rule_to("a", {})}), "y.io")});
  CHECK_EQUAL(set_for("/", "y.io"), set_of("a"));
  CAF_CHECK(treatment_of(observed, 80, {"/", {{"host", "y.io"}}}).header_edits.empty());
}

CAF_TEST(routes that share a set all change it though there is no spare one) {
  limits.backend_sets = 2;
  serve({simple_route("one", "a"), simple_route("two", "a")});
  serve({simple_route("one", "b"), simple_route("two", "b")});
  CHECK_EQUAL(set_for("/two"), set_of("b"));
}

CAF_TEST(the requests of a refused route do not fall to a broader one) {
  limits.backend_sets = 2;
  serve({rest, simple_route("admin", "b", 9)});
  CHECK_EQUAL(set_for("/admin/users"), closed);
  CHECK_EQUAL(set_for("/administrator"), set_of("a"));
}

CAF_TEST(guards that do not fit test only the start of the path) {
  limits.conditions_per_policy = 3;
  serve({rest, with_paths("big", {"/big/1", "/big/2", "/big/3", "/other"}, 9)});
  for (const auto* path : {"/big/1", "/big/3/x", "/other"})
    CHECK_EQUAL(set_for(path), closed);
  CHECK_EQUAL(set_for("/"), set_of("a"));
  CHECK_CONTAINS(detail_of("big"), "start like its own");
}

CAF_TEST(no guard takes all the requests of a route that is served) {
  limits.conditions_per_policy = 2;
  serve({rest, with_paths("big", {"/x", "/y"}, 9)});
  CHECK_EQUAL(set_for("/"), set_of("a"));
  CHECK_CONTAINS(detail_of("big"), "a broader route gets");
}

CAF_TEST(routes that arrive together leave room for the guards of those that do not fit) {
  std::vector routes{rest};
  for (int index = 0; index < 60; ++index) {
    routes.push_back(with_paths("r" + std::to_string(index), {"/app"}, 1 + index));
    routes.back().hostnames = {std::to_string(index) + ".io"};
  }
  serve(routes);
  for (int index = 0; index < 60; ++index)
    CAF_CHECK(set_for("/app", std::to_string(index) + ".io") != set_of("a"));
  CHECK_EQUAL(set_for("/app", "30.io"), set_of("b"));
  CHECK_EQUAL(set_for("/"), set_of("a"));
}

CAF_TEST(a policy with a rule for every path keeps room for the next guard) {
  std::vector routes{rest};
  for (int index = 0; index < 102; ++index) {
    const auto path = "/" + std::to_string(index);
    routes.push_back(
        report_of("r" + std::to_string(index), {rule_to("b", exact(path))}, 1 + index));
    serve(routes);
    CAF_CHECK(set_for(path) != set_of("a"));
  }
  CHECK_EQUAL(set_for("/90"), set_of("b"));
  CHECK_EQUAL(set_for("/"), set_of("a"));
}

CAF_TEST(the requests of a match that OCI cannot test do not fall to a broader route) {
  serve({rest, posting_to("/admin"), report_of("users", {rule_to("b", prefix("/admin/users"))})});
  CHECK_EQUAL(set_for("/admin/keys"), closed);
  CHECK_EQUAL(set_for("/admin/users"), set_of("b"));
  CHECK_EQUAL(set_for("/"), set_of("a"));
}

CAF_TEST(a match that OCI cannot test closes nothing that its own route serves) {
  ready["pay"] = pods(1, 31);
  serve({written::route_of(
      "both", {written::forwarding(written::posting("/admin")), written::forwarding({}, "pay")})});
  CHECK_EQUAL(set_for("/admin"), set_of("pay"));
}

CAF_TEST(a match that OCI cannot test does not close the whole of another route) {
  serve({rest, posting_to("/")});
  CHECK_EQUAL(set_for("/"), set_of("a"));
}

CAF_TEST(a newer route does not gain the requests of a match that OCI cannot test) {
  const auto late = report_of("late", {rule_to("b", prefix("/admin")), rule_to("b", {})}, 20);
  serve({posting_to("/admin"), late});
  CHECK_EQUAL(set_for("/admin"), closed);
  CHECK_EQUAL(set_for("/"), set_of("b"));
  CHECK_CONTAINS(detail_of("late"), "rule 0 of HTTPRoute shop/post");
  serve({late});
  CHECK_EQUAL(set_for("/admin"), set_of("b"));
}

CAF_TEST(a newer route does not gain the requests of a route whose guards do not fit) {
  limits.conditions_per_policy = 2;
  const auto big = with_paths("big", {"/x", "/y"}, 9);
  serve({big, report_of("late", {rule_to("a", {})}, 20)});
  CHECK_EQUAL(set_for("/y"), closed);
  CHECK_CONTAINS(detail_of("late"), "HTTPRoute shop/big");
  CAF_CHECK(detail_of("big").find("a broader route gets") == std::string::npos);
}

CAF_TEST(a value that OCI cannot test suspends no other route) {
  const auto with_header = [](const std::string& value) {
    return route_match{.headers = {{"x-a", value}}};
  };
  serve({written::route_of("quote", {written::forwarding(with_header("it's"))}, 9),
         report_of("late", {rule_to("b", with_header("1"))}, 20)});
  CHECK_EQUAL(set_serving(observed, 80, {"/", {{"host", "x.io"}, {"x-a", "1"}}}), set_of("b"));
}

CAF_TEST(a pattern that OCI cannot test suspends no other route) {
  const route_match scripts{".*/[a-z]+\\.php", match_type::regular_expression};
  serve(
      {written::route_of("php", {written::forwarding(scripts)}, 9), simple_route("late", "b", 20)});
  CHECK_EQUAL(set_for("/late"), set_of("b"));
}

CAF_TEST(a guard stands behind the rule that it must spare and ahead of a broader one) {
  auto with_header = prefix("/admin");
  with_header.headers = {{"x-beta", "1"}};
  serve({rest, report_of("beta", {rule_to("b", with_header)}), posting_to("/admin")});
  CHECK_EQUAL(set_serving(observed, 80, {"/admin", {{"host", "x.io"}, {"x-beta", "1"}}}),
              set_of("b"));
  CHECK_EQUAL(set_for("/admin"), closed);
}

CAF_TEST(a rule that OCI holds is never suspended for an older route that is refused) {
  const auto late = [](const lowered_rule& rule) { return report_of("late", {rule}, 20); };
  serve({late(rule_to("a", {}))});
  serve({late(rule_to("a", {})), posting_to("/")});
  CHECK_EQUAL(set_for("/"), set_of("a"));
  serve({late({.matches = {{}}, .why_closed = reason{cause::broken_backend}}), posting_to("/")});
  serve({late(rule_to("b", {})), posting_to("/")});
  CHECK_EQUAL(set_for("/"), set_of("b"));
}

CAF_TEST(nor is a rule that has the condition that ends its listener) {
  const auto edge =
      intent_of("edge", {http_listener("x", 80, "x.io"), http_listener("any", 80, "")});
  const auto late = report_of("late", {rule_to("a", {})}, 20);
  gateways = {serving({late}, edge)};
  settle();
  gateways = {serving({late, posting_to("/")}, edge)};
  CHECK_EQUAL(settle(), strings{});
  CHECK_EQUAL(set_for("/"), set_of("a"));
}

CAF_TEST(nor is a serving route whose path is edited or whose edit is taken back) {
  limits.backend_sets = 3;
  const auto late = [](std::vector<lowered_rule> rules) {
    return report_of("late", std::move(rules), 20);
  };
  serve({rest, late({rule_to("b", exact("/admin"))})});
  for (const auto& edited : {late({rule_to("b", prefix("/admin"))}),
                             late({rule_to("b", prefix("/admin")), rule_to("c", prefix("/c"))}),
                             late({rule_to("b", prefix("/admin"))})}) {
    serve({rest, posting_to("/admin"), edited});
    CHECK_EQUAL(set_for("/admin"), set_of("b"));
  }
}

CAF_TEST(a rule stays suspended though its Service comes later) {
  const lowered_rule broken{.matches = {prefix("/admin")},
                            .why_closed = reason{cause::broken_backend}};
  for (const auto& rule : {broken, rule_to("b", prefix("/admin"))})
    serve({posting_to("/admin"), report_of("late", {rule, rule_to("a", prefix("/a"))}, 20)});
  CHECK_EQUAL(set_for("/admin"), closed);
}

CAF_TEST(no rule is suspended for requests that the refused rule leaves to its own route) {
  ready["pay"] = pods(1, 31);
  serve({written::route_of("both", {written::forwarding(written::posting("/admin")),
                                    written::forwarding(prefix("/admin"), "pay")}),
         report_of("late", {rule_to("a", {})}, 20)});
  CHECK_EQUAL(set_for("/"), set_of("a"));
}

CAF_TEST(a pattern suspends no other route though its guard has no room) {
  limits.conditions_per_policy = 1;
  const route_match items{"/items/[0-9]+", match_type::regular_expression};
  serve({written::route_of(
             "items",
             {written::forwarding(items), written::forwarding({"/other/[0-9]+", items.path_type})},
             9),
         report_of("late", {rule_to("a", {})}, 20)});
  CHECK_EQUAL(set_for("/"), set_of("a"));
}

CAF_TEST(no rule is suspended while the proxy is being turned off) {
  const rules::observed_usage held{.stage = rules::fallback_stage::turning_off};
  const auto late = report_of("late", {rule_to("a", {})}, 20);
  const auto placed =
      rules::place({serving({posting_to("/"), late})}, held, rules::names{}, limits);
  CAF_CHECK(!placed.routes.at(late.meta.key).suspension);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace admission_suite
