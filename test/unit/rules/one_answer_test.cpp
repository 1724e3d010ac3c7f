#define CAF_SUITE one_answer

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/path_reading.hpp"
#include "actors/rules/status/reasons.hpp"
#include "test/unit/support/with_proxy.hpp"

namespace one_answer_suite {

// Where OCI would answer otherwise than the proxy, the rule is not on OCI.

using namespace troupe;
using namespace troupe::testing;
using namespace troupe::testing::written;

namespace {

route_report on_hosts(route_report route, strings hostnames) {
  route.hostnames = std::move(hostnames);
  return route;
}

} // namespace

CAF_TEST(a path is read as the most lenient backend would) {
  const string_map cases{{"/a//b/", "/a/b/"},
                         {"/a/;%2Fx/b", "unsafe"},
                         {"/%61%2Fb", "/a/b"},
                         {"/a\\b;v=1/c#d", "/a/b/c"},
                         {"/a/./b/../c", "/a/c"},
                         {"/a/..b/%zz%00", "/a/..b/_zz_00"},
                         {"/a/%2e%2e/b", "unsafe"},
                         {"/a/..;/b", "unsafe"},
                         {"/a//../b", "unsafe"},
                         {"/../a", "unsafe"},
                         {"/1/2/3/4/5/../../../../..", "unsafe"}};
  for (const auto& [path, want] : cases) {
    const auto reading = rules::read_path(path);
    CHECK_EQUAL(reading.is_unsafe ? "unsafe" : reading.resolved, want);
  }
}

CAF_TEST(a condition has room for 4096 characters beside any hostname) {
  const auto with_value = [](std::size_t size) {
    return route_match{.headers = {{"token", std::string(size, 'a')}}};
  };
  CAF_CHECK(!rules::why_oci_cannot_test(with_value(3400)));
  CHECK_CONTAINS(rules::describe(rules::why_oci_cannot_test(with_value(3600))), "4096 characters");
  CAF_CHECK(rules::widened(with_value(3600)).headers.empty());
}

CAF_TEST(a gRPC match with all its headers fits beside the test of its content type) {
  auto match = exact("/shop.Cart/Add");
  for (int index = 0; index < 17; ++index)
    match.headers.push_back({"h" + std::to_string(index), "v"});
  CAF_CHECK(rules::fits(rules::to_condition("a.io", 443, match)));
}

CAF_TEST_FIXTURE_SCOPE(one_answer_tests, with_proxy)

CAF_TEST(a match that OCI may judge otherwise is served by the proxy behind a guard) {
  const struct {
    route_match match;
    const char* want;
  } cases[] = {
      {{.path = "/a", .query = {{"v", "two"}}}, "repeated parameter"},
      {{.path = "/a", .headers = {{"X-Real-IP", "10.0.0.1"}}}, "as the client sent it"},
      {{.path = "/a", .headers = {{"X-Forwarded-User", "me"}}}, "as the client sent it"},
      {{.path = "/a", .headers = {{"Connection", "Upgrade"}}}, "as the client sent it"},
      {{.path = "/a", .headers = {{"city", "Zürich"}}}, "beyond ASCII"},
      {{.path = "/a", .headers = {{"env", "^can", match_type::regular_expression}}}, "at one end"},
  };
  for (const auto& [match, want] : cases) {
    observed = {};
    serve({route_of("picky", {forwarding(match, "pay")}), route_of("rest", {forwarding({})})});
    CHECK_CONTAINS(split_of("picky"), want);
    CHECK_EQUAL(set_serving(observed, 80, {"/a", {{"env", "canary"}}, {{"v", "two"}}}),
                default_set);
    CHECK_EQUAL(set_for("/b"), set_of("cart"));
  }
}

CAF_TEST(without the proxy a match on a header that OCI sets is refused) {
  const auto lowered =
      resolve_rules({forwarding({.headers = {{"X-Real-IP", "10.0.0.1"}}})}).rules.at(0);
  CAF_CHECK(lowered.matches.empty());
  CHECK_CONTAINS(rules::describe(lowered.why_closed), "headers[x-real-ip]");
}

CAF_TEST(a Host with a final dot does not reach a rule for any host) {
  for (const bool has_proxy : {true, false}) {
    observed = {};
    gateways = {serving({on_hosts(route_of("named", {forwarding({}, "pay")}), {"a.io", "*.b.io"}),
                         route_of("any", {forwarding({})})})};
    set_fallback(*this, has_proxy);
    settle();
    for (const auto* host : {"a.io.", "A.io.:8080", "c.b.io.", "c.b.io.:80"})
      CHECK_EQUAL(set_for("/", host), default_set);
    CHECK_EQUAL(set_for("/", "other.io."), set_of("cart"));
    CAF_CHECK(!has_proxy || set_for("/", "c.b.io:") == default_set);
  }
}

CAF_TEST(routes rank by their own hostnames) {
  listeners = {http_listener("http", 80, "a.x.io")};
  serve({route_of("none", {forwarding(prefix("/long"))}),
         on_hosts(route_of("wide", {forwarding(prefix("/long"))}), {"*.x.io"}),
         on_hosts(route_of("exact", {forwarding({}, "pay")}, 9), {"a.x.io"})});
  CHECK_EQUAL(set_for("/long", "a.x.io"), set_of("pay"));
}

CAF_TEST(a weighted rule is served by the proxy while one of its Services has no endpoint) {
  const auto split = route_of("split", {{.backends = {ref_to("cart", 80, 99), ref_to("pay")}}});
  serve({split});
  load("split");
  const auto weighted = set_for("/");
  ready["cart"] = {};
  settle();
  CHECK_EQUAL(set_for("/"), default_set);
  CHECK_CONTAINS(outcome_of(*this, "split").detail, "503");
  ready["cart"] = pods(1);
  settle();
  CAF_CHECK(set_for("/") == weighted && weighted != default_set);
}

CAF_TEST(only the rules that lead to a Service behind a closed rule leave OCI) {
  const auto routes_with = [](route_rule closed) {
    closed.matches = {prefix("/app/admin")};
    return std::vector{route_of("closed", {std::move(closed)}),
                       route_of("app", {forwarding(prefix("/app"))}),
                       route_of("assets", {forwarding(prefix("/assets"))}),
                       route_of("pay", {forwarding(prefix("/pay"), "pay")})};
  };
  for (const auto& closed : {route_rule{}, forwarding({}, "absent"), redirecting_all()}) {
    observed = {};
    serve(routes_with(closed));
    CHECK_CONTAINS(split_of("app"), "past a rule that is closed");
    CHECK_CONTAINS(split_of("assets"), "past a rule that is closed");
    CHECK_EQUAL(set_for("/pay"), set_of("pay"));
  }
}

CAF_TEST(a closed rule with nothing behind it stands for every Service on its hosts) {
  serve(
      {on_hosts(route_of("site", {{{prefix("/admin")}}, forwarding(prefix("/public"))}), {"a.io"}),
       on_hosts(route_of("other", {forwarding({})}), {"b.io"})});
  CHECK_EQUAL(set_for("/public", "a.io"), default_set);
  CHECK_EQUAL(set_for("/public", "b.io"), set_of("cart"));
}

CAF_TEST(a route on the proxy is not served while an HTTP2 listener sends it no mark) {
  auto intent = intent_of("edge", {https_listener("tls")});
  intent.terminations.at({443}).protocol = "HTTP2";
  gateways = {serving({route_of("post", {forwarding(posting("/"))})}, intent)};
  load("post");
  settle();
  CAF_CHECK(outcome_of(*this, "post").state == route_outcome::progress::serving);
  supply.proxy->unmarked_ports = {443};
  CHECK_CONTAINS(outcome_of(*this, "post").detail, "does not run the rule set");
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace one_answer_suite
