#define CAF_SUITE fallback

#include "actors/rules/core/reachability.hpp"
#include "actors/rules/core/regex.hpp"
#include "actors/rules/status/reasons.hpp"
#include "actors/rules/table/proxy_table.hpp"
#include "test/support/filters.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/with_proxy.hpp"

namespace fallback_suite {

using namespace troupe;
using namespace troupe::testing;
using namespace troupe::testing::written;

namespace {

using progress = route_outcome::progress;
using rules::fallback_stage;

} // namespace

CAF_TEST(on a passed port the certificate of a wildcard gets no name of another listener) {
  const passed_port passed{20'000,
                           {{"", "main"}, {"*.team.io", "team"}, {"*.own.team.io", "main"}}};
  const keyring keys{{"main", keys_named("main")},
                     {"team", keys_named("team", {"shop.io", "a.b.team.io", "a.own.team.io"})}};
  const auto table =
      rules::table_for({serving({}, intent_of("edge", {https_listener("https")}))},
                       {.sources = {"10.0.20.0/24"}, .passed = {{443, passed}}}, keys);
  CHECK_EQUAL(keys_of(table.ports.at(443).certificates),
              strings{"", "*.own.team.io", "*.team.io", "a.b.team.io"});
}

// -- What a rule means ----------------------------------------------------------------------------

CAF_TEST(a rule needs the proxy only for what OCI cannot do exactly) {
  const struct {
    route_rule rule;
    const char* want;
  } cases[] = {
      {forwarding(posting("/")), "method"},
      {forwarding({"/a[0-9]", match_type::regular_expression}), "RegularExpression"},
      {redirecting_all(), "redirects"},
      {forwarding({}, "absent"), "does not exist"},
      {{.backends = {ref_to("cart"), ref_to("absent")}}, "each of its backends"},
      {{.backends = {ref_to("cart", 80, 100), ref_to("pay")}}, "under 1%"},
      {{.backends = {ref_to("cart", 81)}}, "HTTP/2"},
  };
  for (const auto& [rule, want] : cases) {
    const auto resolved = resolve_rules({rule});
    CHECK_CONTAINS(rules::describe(resolved.rules.at(0).why_inexact), want);
    CAF_CHECK(resolved.unsupported.empty());
  }
  const auto native = resolve_rules({{.backends = {ref_to("cart", 80, 99), ref_to("pay")}}});
  CAF_CHECK(!native.rules.at(0).why_inexact);
}

CAF_TEST(what the proxy cannot honour is refused by name and gets 500) {
  const struct {
    route_rule rule;
    const char* want;
  } cases[] = {
      {filtered(unknown_filter{"ExtensionRef"}),
       "spec.rules[1].filters[0] (ExtensionRef) is not supported"},
      {{.backends = {{.filters = {request_mirror{}}}}},
       "backendRefs[0].filters[0] (RequestMirror)"},
      {{{{"/a", match_type::exact}}, {{.filters = {url_rewrite{.path = {{"/b", true}}}}}}},
       "to be a PathPrefix"},
      {{.backends = {{.filters = {url_rewrite{.path = {{"/a?b"}}}}}}}, "a new path"},
      {{.retry = retry_policy{.attempts = 101}}, "retry.attempts may be at most 100"},
      {{.session = session_persistence{.cookie_path = "/; Domain=a.test"}},
       "sessionPersistence.cookie needs"},
      {{.session = session_persistence{true, "Connection"}},
       "sessionPersistence.header.name cannot"},
      {{.session = session_persistence{true, "content-length"}},
       "sessionPersistence.header.name cannot"},
      {forwarding({"/a(", match_type::regular_expression}), "is not a regular expression"},
      {forwarding({"/a)(b", match_type::regular_expression}), "is not a regular expression"},
      {forwarding({R"(/(a)\1)", match_type::regular_expression}), "a backreference"},
      {forwarding({.headers = {{"env", "a\nb"}}}), "headers[env] holds a control character"},
      {filtered(on_request({.set = {{"x-troupe-listener", "lb:443"}}})), "Troupe's own"},
      {filtered(on_response({.added = {{"a", "b\r\nc"}}})), "control character"},
      {filtered(url_rewrite{.path = {{"/a?b"}}}), "a new path"},
      {filtered(on_request({.set = {{"host", "https://a.test/"}}})), "is not a host"},
      {filtered(on_request({.removed = {"X-Debug: 1"}})), "is not a header's name"},
      {filtered(on_request({.set = {{std::string(256, 'a'), "b"}}})), "at most 255 bytes"},
      {filtered(cors_policy{.headers = strings(64, std::string(256, 'a'))}), "cors and"},
  };
  for (const auto& [rule, want] : cases) {
    const auto resolved = resolve_rules({forwarding({}), rule});
    CAF_REQUIRE_EQUAL(resolved.unsupported.size(), 1U);
    CHECK_CONTAINS(rules::describe(resolved.unsupported.front()), want);
    const auto& refused = *resolved.rules.at(1).proxied;
    CAF_CHECK(refused.backends.empty() && refused.filters.empty()
              && resolved.rules.at(1).why_inexact);
    CHECK_EQUAL(resolved.rules.at(0).proxied->backends.size(), 1U);
  }
}

CAF_TEST(a broken backend keeps its share and one with no weight has none) {
  const auto resolved = resolve_rules(
      {{.backends = {ref_to("cart", 81, 3), ref_to("absent"), ref_to("pay", 80, 0)}}});
  CAF_CHECK((resolved.rules.at(0).proxied->backends
             == std::vector<proxy_backend>{{upstream{{{"shop", "cart"}, 81}, true}, 3}, {{}, 1}}));
  CHECK_EQUAL(resolved.broken_reference.value().reason, "BackendNotFound");
  CHECK_CONTAINS(rules::describe(resolved.lost_traffic), "gets 500");
}

CAF_TEST(a mirror that cannot be followed is left out and its rule is served) {
  const auto mirror_to = [](const std::string& ns, const std::string& name, int percent = 100) {
    return request_mirror{{{"", "Service"}, {ns, name}}, 81, {percent}};
  };
  const struct {
    request_mirror left_out;
    const char* want;
  } cases[] = {{mirror_to("shop", "absent"), "BackendNotFound"},
               {mirror_to("other", "pay"), "RefNotPermitted"},
               {{{{"a.io", "Queue"}, {"shop", "pay"}}}, "InvalidKind"},
               {mirror_to("shop", "pay", 0), ""}};
  for (const auto& [left_out, want] : cases) {
    const auto route = resolve_rules(
        {{.backends = {ref_to("cart")}, .filters = {left_out, mirror_to("shop", "pay", 20)}}});
    CHECK_EQUAL(route.broken_reference.value_or(rejection{}).reason, want);
    CAF_CHECK(route.unsupported.empty() && !route.lost_traffic);
    const auto& rule = *route.rules.at(0).proxied;
    CAF_CHECK((rule.mirrors == std::vector<proxy_mirror>{{{{{"shop", "pay"}, 81}, true}, {20}}}));
    CHECK_EQUAL(report_of("a", route.rules).services_in_use().size(), 2U);
  }
}

CAF_TEST(each rule has a cookie of its own which follows its name) {
  const auto cookies_of = [](const strings& names) {
    const auto written = map_to_vector(names, [](const std::string& name) {
      return route_rule{
          .backends = {ref_to("cart")}, .name = name, .session = session_persistence{}};
    });
    return map_to_vector(resolve_rules(written).rules,
                         [](const auto& each) { return each.proxied->session->name; });
  };
  const auto before = cookies_of({"pay", "", ""});
  const auto after = cookies_of({"", "pay"});
  CHECK_EQUAL(std::set(before.begin(), before.end()).size(), 3U);
  CHECK_EQUAL(after.at(1), before.at(0));
}

CAF_TEST(a guard relies only on the text that every match of a pattern starts with) {
  const string_map cases{{"/api/[0-9]+", "/api/"},
                         {"^/api/v.", "/api/v"},
                         {"/ab?", "/a"},
                         {"/ab*c", "/a"},
                         {"/ab{0,2}", "/a"},
                         {"/ab+", "/ab"},
                         {"/a|/b", ""},
                         {"/a.b$", ""},
                         {"(?i)/a", ""}};
  for (const auto& [pattern, want] : cases)
    CHECK_EQUAL(rules::certain_prefix_of(pattern), want);
}

CAF_TEST_FIXTURE_SCOPE(fallback_tests, with_proxy)

// -- Where it is served ---------------------------------------------------------------------------

CAF_TEST(only a rule on the proxy that outranks and overlaps one on OCI gets a guard) {
  serve({route_of("cart", {forwarding(prefix("/cart")), forwarding(posting("/cart/pay"), "pay"),
                           forwarding(posting("/elsewhere")), forwarding(posting("/"))})});
  CHECK_EQUAL(count_rules(), 2U);
  CHECK_EQUAL(set_for("/cart/7"), set_of("cart"));
  CHECK_EQUAL(set_for("/cart/pay/7"), default_set);
  CHECK_CONTAINS(split_of("cart"),
                 "spec.rules[0] is served by OCI; spec.rules[1] is served by the fallback proxy");
}

CAF_TEST(a rule moves to the proxy if its guard does not fit or would leave it nothing) {
  limits.conditions_per_policy = 3;
  serve({route_of("cramped", {forwarding(prefix("/a")), forwarding(posting("/a/b"))}),
         route_of("hidden",
                  {forwarding(exact("/b")), forwarding({"/b", match_type::exact, {}, {}, "POST"})}),
         route_of("small", {forwarding(exact("/c"))}, 1)});
  CHECK_CONTAINS(split_of("cramped"), "no room for it");
  CHECK_CONTAINS(split_of("hidden"), "cannot tell its requests");
  CHECK_EQUAL(set_for("/c"), set_of("cart"));
  CHECK_EQUAL(count_rules(), 1U);
}

CAF_TEST(an unusual port does not slip past a wildcard to a rule for any host) {
  auto wild = route_of("wild", {forwarding({}, "pay")});
  wild.hostnames = {"*.x.io"};
  serve({wild, route_of("any", {forwarding({})})});
  CHECK_EQUAL(set_for("/", "a.x.io:80"), set_of("pay"));
  CHECK_EQUAL(set_for("/", "a.x.io:8080"), default_set);
  CHECK_EQUAL(set_for("/", "y.io:80"), set_of("cart"));
}

CAF_TEST(a rule keeps its slot from an older route until it gives it up) {
  limits.backend_sets = 2;
  const auto young = route_of("young", {forwarding(prefix("/young"))}, 9);
  const auto old = route_of("old", {forwarding(prefix("/old"), "pay")});
  serve({young});
  CHECK_EQUAL(serve({young, old}), strings{});
  CHECK_CONTAINS(split_of("old"), "no room beyond its 2 backend sets");
  serve({old});
  CHECK_EQUAL(set_for("/old"), set_of("pay"));
}

CAF_TEST(a guard gives its rule no claim to the room of one that OCI serves) {
  limits.conditions_per_policy = 9;
  const auto young = route_of("young", {forwarding(exact("/young"), "pay")}, 9);
  const auto old_with = [](std::vector<route_rule> written) {
    written.push_back(forwarding(exact("/old")));
    auto old = route_of("old", std::move(written));
    old.hostnames = {"a.x.io"};
    return old;
  };
  serve({young, old_with({})});
  serve({young, old_with({forwarding({}), forwarding(posting("/a"))})});
  CHECK_EQUAL(set_for("/young"), set_of("pay"));
  CHECK_EQUAL(set_for("/young", "a.x.io"), default_set);
}

CAF_TEST(a new rule on the proxy puts out only the rule that would need its guard) {
  limits.conditions_per_policy = 3;
  const auto old = route_of("old", {forwarding(prefix("/old"))});
  const auto young = route_of("young", {forwarding(exact("/young"), "pay")}, 9);
  serve({old, young});
  load("old");
  serve({old, young,
         route_of("new", {forwarding({"/old/a", match_type::exact, {}, {}, "POST"})}, 20)});
  CHECK_EQUAL(set_for("/young"), set_of("pay"));
  CHECK_EQUAL(set_for("/old"), default_set);
}

CAF_TEST(a rule with no endpoints leads to the proxy meanwhile and keeps its slot) {
  limits.backend_sets = 2;
  const auto young = route_of("young", {forwarding(prefix("/young"))}, 9);
  serve({young});
  ready["cart"] = {};
  serve({young, route_of("old", {forwarding(prefix("/old"), "pay")})});
  CHECK_EQUAL(set_for("/young"), default_set);
  CHECK_CONTAINS(outcome_of(*this, "young").detail, "503");
  ready["cart"] = pods(1);
  settle();
  CHECK_EQUAL(set_for("/young"), set_of("cart"));
}

CAF_TEST(a redirect leaves OCI once the proxy has it and is never put there with the proxy on) {
  gateways = {serving({route_of("moved", {redirecting_all()})})};
  set_fallback(*this, false);
  settle();
  set_fallback(*this, true);
  settle();
  CAF_CHECK(is_redirected("x.io"));
  load("moved");
  settle();
  CAF_CHECK(!is_redirected("x.io"));
  CHECK_CONTAINS(split_of("moved"), "redirects for a whole listener");
  observed = {};
  settle();
  CAF_CHECK(!is_redirected("x.io"));
}

// -- Turning it on and off ------------------------------------------------------------------------

CAF_TEST(the header comes before the proxy and the proxy only once it holds every route) {
  gateways = {serving({route_of("cart", {forwarding(prefix("/cart"))})})};
  set_fallback(*this, false);
  settle();
  CAF_CHECK(placed().stage == fallback_stage::off && !is_marked());

  set_fallback(*this, true);
  settle();
  CAF_CHECK(placed().stage == fallback_stage::turning_on);
  CAF_CHECK(placed().listener_marks.value().are_on_all_requests(observed, ours.naming));
  CAF_CHECK(observed.backend_sets.at(default_set).backends.empty());
  load("cart");
  // The second write ends its trial.
  CHECK_EQUAL(settle(), strings(2, "update backend set " + default_set));
  CAF_CHECK(placed().stage == fallback_stage::on);

  set_fallback(*this, false);
  CAF_CHECK(placed().stage == fallback_stage::turning_off);
  CHECK_EQUAL(settle().at(0), "update backend set " + default_set);
  CAF_CHECK(placed().stage == fallback_stage::off);
  CAF_CHECK(!is_marked() && observed.certificates.empty());
}

CAF_TEST(the proxy waits for the header of a GRPC listener that has yet to lead to it) {
  auto call = rule_to("cart", {});
  call.proxied = proxy_rule{};
  call.why_inexact = reason{cause::headers_for_whole_listener};
  gateways = {serving({as_grpc(report_of("call", {over_tls(editing(call, "red"))}))},
                      intent_of("edge", {https_listener("tls")}))};
  set_fallback(*this, false);
  settle();
  load("call");
  set_fallback(*this, true);
  supply.checks = oci::by_name<check_results>{};
  while (step())
    CAF_CHECK(is_proxy_guarded(*this));
  // OCI would never check a set that nothing leads to.
  CAF_CHECK(placed().is_on_trial && rules::is_reached(observed, default_set));
  supply.checks.reset();
  while (step())
    CAF_CHECK(is_proxy_guarded(*this));
  CAF_CHECK(placed().stage == fallback_stage::on);
}

CAF_TEST(a rule keeps its header modifier on its way to the proxy though slots are full) {
  limits.backend_sets = 2;
  auto team = editing(rule_to("cart", {}), "red");
  team.proxied = route_of("plain", {forwarding({})}).rules.at(0).proxied;
  team.why_inexact = reason{cause::headers_for_whole_listener};
  auto old = report_of("old", {team});
  old.hostnames = {"a.x.io"};
  gateways = {serving({old, route_of("young", {forwarding({}, "pay")}, 9)})};
  set_fallback(*this, false);
  settle();
  load("old");
  load("young");
  set_fallback(*this, true);
  while (step()) {
    const auto given = treatment_of(observed, 80, {"/", {{"host", "a.x.io"}}});
    CAF_CHECK(given.backend_set == default_set
              || given.header_edits.contains(*team.header_edits.begin()));
  }
  CHECK_EQUAL(set_for("/"), set_of("pay"));
}

CAF_TEST(a rule keeps its header modifier while the proxy cannot take it) {
  auto team = editing(rule_to("cart", {}), "red");
  team.proxied = route_of("plain", {forwarding({})}).rules.at(0).proxied;
  team.why_inexact = reason{cause::headers_for_whole_listener};
  for (const auto& hostnames : {strings{}, strings{"a.x.io"}}) {
    auto old = report_of("old", {team});
    old.hostnames = hostnames;
    observed = {};
    gateways = {serving({old})};
    set_fallback(*this, false);
    settle();
    load("old");
    set_fallback(*this, true);
    while (placed().stage != fallback_stage::on)
      CAF_REQUIRE(step());
    supply.proxy->loaded = {};
    settle();
    const auto given = treatment_of(observed, 80, {"/", {{"host", "a.x.io"}}});
    CHECK_EQUAL(given.backend_set, set_of("cart"));
    CAF_CHECK(given.header_edits.contains(*team.header_edits.begin()));
  }
}

CAF_TEST(a foreign listener that leads to the default set keeps the proxy out of it) {
  gateways = {serving({route_of("post", {forwarding(posting("/"))})})};
  set_fallback(*this, false);
  settle();
  observed.listeners["legacy"] = {"legacy", 81, default_set};
  load("post");
  set_fallback(*this, true);
  settle();
  CAF_CHECK(observed.backend_sets.at(default_set).backends.empty());
  observed.listeners.erase("legacy");
  settle();
  CAF_CHECK(observed.backend_sets.at(default_set).backends == ready.at("proxy"));
  CAF_CHECK(outcome_of(*this, "post").state == progress::serving);
}

CAF_TEST(two Gateways that have different reports of a route are both given the later) {
  auto earlier = route_of("cart", {forwarding({"/old"}), forwarding({"/older"})});
  earlier.parents.push_back({.key = {"shop", "side"}});
  auto later = earlier;
  later.rules = route_of("cart", {forwarding({"/new"})}).rules;
  later.made.at += 1s;
  gateways = {serving({later}), serving({earlier}, intent_of("side", {http_listener("http", 81)}))};
  gateways.back().routes = {share(earlier)};
  settle();
  const auto tables = placed().tables;
  for (const int port : {80, 81})
    CHECK_EQUAL(tables.at(port).at(0).match.path, "/new");
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace fallback_suite
