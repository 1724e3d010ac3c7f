#define CAF_SUITE requests

#include "messages/proxy/listener_header.hpp"
#include "test/haproxy/support/rig.hpp"
#include "test/support/filters.hpp"
#include "test/unit/support/checks.hpp"

namespace requests_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using counts = std::map<std::string, int>;
using enum match_type;

struct fixture : rig {
  /// Each case is a request, and the label of the rule that is to serve it, or else a status.
  void check_routes(const std::vector<std::pair<call, std::string>>& cases) const {
    for (const auto& [request, wanted] : cases) {
      const auto answer = send(request);
      const auto got = answer.status == 200 ? answer.header("rule") : std::to_string(answer.status);
      CHECK_EQUAL(request.text() + got, request.text() + wanted);
    }
  }
};

proxy_entry entry(const std::string& label, route_match match, std::string hostname = "") {
  return {std::move(hostname), std::move(match), labelled(label)};
}

call preflight(const std::string& target, const std::string& origin) {
  return {.target = target,
          .headers = {"Origin: " + origin, "Access-Control-Request-Method: PUT",
                      "Access-Control-Request-Headers: x-1, x-2"},
          .method = "OPTIONS"};
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(requests_tests, fixture)

CAF_TEST(a mark is believed only from the subnets of its own load balancer) {
  set_table("far", {{80, {.entries = {under("/", labelled("far"))}}}}, "127.1.0.0/16");
  set_table("odd", {{80, {.entries = {under("/", labelled("odd"))}}}},
            "127.0.0.1 } || { always_true");
  serve({under("/", labelled("near"))});
  CHECK_EQUAL(send({}).header("rule"), "near");
  for (const auto* id : {"far", "odd"})
    CHECK_EQUAL(send({.headers = {"X-Forwarded-For: 127.1.0.1"}, .mark = mark_of(id, 80)}).status,
                404);
}

CAF_TEST(the mark that OCI sets picks the table) {
  set_table("other", {{80, {.entries = {entry("other", {})}}},
                      {443, {.is_secure = true, .entries = {entry("secure", {})}}}});
  serve({entry("own", {})});
  check_routes({
      {{}, "own"},
      {{.mark = mark_of("other", 80)}, "other"},
      {{.mark = ""}, "404"},
      {{.mark = mark_of("lb", 81)}, "404"},
      {{.mark = "lb:80"}, "404"},
      {{.mark = mark_of("other", 80) + ", " + mark_of("lb", 80)}, "404"},
      {{.headers = {listener_header + ": " + mark_of("lb", 80)}}, "404"},
      {{.headers = {"X-Forwarded-Proto: http"}}, "own"},
      {{.headers = {"X-Forwarded-Proto: https"}}, "404"},
      {{.headers = {"X-Forwarded-Proto: https"}, .mark = mark_of("other", 443)}, "secure"},
      {{.headers = {"X-Forwarded-Proto: https, http"}, .mark = mark_of("other", 443)}, "404"},
  });
  const auto answer = send({.headers = {"X-Forwarded-For: 192.0.2.1", "X-Real-IP: 192.0.2.1"}});
  CHECK_EQUAL(answer.echoed(listener_header), "");
  CHECK_EQUAL(answer.echoed("x-forwarded-for"), "192.0.2.1");
  CHECK_EQUAL(answer.echoed("x-real-ip"), "192.0.2.1");
  CHECK_EQUAL(answer.echoed("host"), "shop.test");
}

CAF_TEST(the first entry whose host and path match wins) {
  serve({entry("early", {"/early"}),
         entry("host", {"/"}, "one.a.test"),
         entry("shallow first", {"/x"}, "*.test"),
         entry("deep", {"/"}, "*.a.test"),
         {"hidden.test"},
         entry("exact", {"/cart", exact}),
         entry("regex", {"^/cart/[0-9]+$", regular_expression}),
         entry("prefix", {"/cart/"}),
         entry("outranked", {"/cart/long"}),
         entry("end", {".png", ends_with}, "*.test"),
         entry("start", {"/car", starts_with})});
  check_routes({
      {{.target = "/early", .host = "one.a.test"}, "early"},
      {{.host = "ONE.a.test:8080"}, "host"},
      {{.host = "x.y.a.test"}, "deep"},
      {{.target = "/x", .host = "y.a.test"}, "shallow first"},
      {{.host = "a.test"}, "404"},
      {{.target = "/cart", .host = "hidden.test"}, "404"},
      {{"/cart?q=1"}, "exact"},
      {{"/cart/7"}, "regex"},
      {{"/cart/"}, "prefix"},
      {{"/cart/long/a.png"}, "prefix"},
      {{"/carts"}, "start"},
      {{"/carts.png"}, "end"},
      {{.target = "/carts.png", .host = "elsewhere"}, "start"},
      {{"/Cart"}, "404"},
      {{"/%63art"}, "404"},
  });
}

CAF_TEST(a request with no path matches no rule) {
  serve({entry("all", {})});
  check_routes({{{.target = "*", .method = "OPTIONS"}, "404"},
                {{.target = "shop.test:80", .host = "shop.test:80", .method = "CONNECT"}, "404"}});
}

CAF_TEST(methods and headers and query parameters match) {
  serve({entry("method", {.path = "/m", .method = "PUT"}),
         entry("both", {.headers = {{"One", "1"}, {"Two", "a, b"}}}),
         entry("regex", {.headers = {{"Re", "^v[0-9]$", regular_expression}}}),
         entry("start", {.headers = {{"St", "ab", starts_with}}}),
         entry("end", {.headers = {{"En", "yz", ends_with}}}),
         entry("query", {.query = {{"q", "a b;c"}}}),
         entry("query regex", {.query = {{"r", "^[0-9]*$", regular_expression}}}),
         entry("rest", {})});
  check_routes({
      {{.target = "/m/1", .method = "PUT"}, "method"},
      {{.target = "/m1", .method = "PUT"}, "rest"},
      {{"/m"}, "rest"},
      {{"/", {"ONE: 1", "two: x", "two: a, b"}}, "both"},
      {{"/", {"One: 1"}}, "rest"},
      {{"/", {"One: 0, 1", "Two: a, b"}}, "rest"},
      {{"/", {"Re: x", "Re: v2"}}, "regex"},
      {{"/", {"St: abc", "St: x"}}, "start"},
      {{"/", {"St: x", "St: abc"}}, "rest"},
      {{"/", {"En: w, xyz"}}, "end"},
      {{"/?q=a+b;c"}, "query"},
      {{"/?qq=1&%71=a%20b%3bc&q=2"}, "query"},
      {{"/?q=2&q=a+b;c"}, "rest"},
      {{"/?Q=a+b;c"}, "rest"},
      {{"/?q=a+b;c%00d"}, "rest"},
      {{"/?r=%31"}, "query regex"},
      {{"/?r"}, "query regex"},
      {{"/?1"}, "rest"},
  });
}

CAF_TEST(a pattern matches however long the value is) {
  serve({entry("path", {"/(\\w|-)+", regular_expression}),
         entry("header", {.headers = {{"Text", "(a|b)*c", regular_expression}}}),
         entry("rest", {})});
  const std::string long_text(30'000, 'a');
  CHECK_EQUAL(send({"/" + long_text}).header("rule"), "path");
  CHECK_EQUAL(send({"/", {"Text: " + long_text + "c"}}).header("rule"), "header");
  CHECK_EQUAL(send({"/", {"Text: " + long_text}}).header("rule"), "rest");
}

CAF_TEST(a request that would cost too much is refused and reaches no later rule) {
  const auto slow_patterns = [](int count) {
    std::vector<proxy_entry> entries;
    entries.reserve(static_cast<std::size_t>(count) + 1);
    for (int index = 0; index < count; ++index)
      entries.push_back(
          entry("slow", {fmt::format("/(a+)+(a|aa)*b{}", index), regular_expression}));
    entries.push_back(entry("rest", {}));
    return entries;
  };
  const call large{"/" + std::string(30'000, 'a')};
  serve(slow_patterns(64));
  CHECK_EQUAL(send(large).header("rule"), "rest");
  serve(slow_patterns(100));
  CHECK_EQUAL(send(large).status, 431);
  CHECK_EQUAL(send({"/" + std::string(900, 'a')}).header("rule"), "rest");
  CAF_CHECK(!has_died);
}

CAF_TEST(a small request pays once for a pattern and only if it has a value to test) {
  std::vector<proxy_entry> entries;
  for (int index = 0; index < 240; ++index) {
    entries.push_back(entry("same", {.headers = {{"Same", ".*a.{11}", regular_expression}}}));
    const auto own = fmt::format(".*a.{{10}}|{}", index);
    entries.push_back(entry("own", {.headers = {{"Own", own, regular_expression}}}));
  }
  entries.push_back(entry("rest", {}));
  serve(entries);
  CHECK_EQUAL(send({}).header("rule"), "rest");
  CHECK_EQUAL(send({"/", {"Same: b"}}).header("rule"), "rest");
}

CAF_TEST(an endpoint with an impossible port is left out) {
  set_endpoints("a", {-1, 0, a.port(), 65'536}, {oci::health_check{"TCP", 0, 10'000, 30'000, 1}});
  serve({under("/", rule_with({}))});
  CHECK_EQUAL(tally({}, 4), counts{{"a", 4}});
}

CAF_TEST(a rule that cannot be served fails closed) {
  const auto setting = [](const std::string& name, const std::string& value) {
    return rule_with({on_request({.set = {{name, value}}})});
  };
  serve({under("/none", {}), under("/broken", {.backends = {{}}}),
         under("/empty", rule_with({}, "absent")), under("/newline", setting("A", "1\r\nB: 2")),
         under("/framing", setting("Content-Length", "0")), under("/host", setting("Host", "a/b")),
         under("/name", setting(std::string(256, 'n'), "1")),
         under("/size", setting("A", std::string(30'000, 'v'))),
         to_upstream("/authorities", "a", false, proxy_trust{"no PEM"}), entry("rest", {})});
  for (const auto* path :
       {"/none", "/broken", "/newline", "/framing", "/host", "/name", "/size", "/authorities"})
    check_routes({{{path}, "500"}});
  check_routes({{{"/empty"}, "503"},
                {{"/broken", {"Content-Type: application/grpc+proto"}}, "503"},
                {{}, "rest"}});
}

CAF_TEST(weights are exact and interleaved) {
  serve({under("/three", {.backends = {to_service("a", 50), to_service("b", 30), {.weight = 20}}}),
         under("/large", {.backends = {to_service("a", 1'000'000), to_service("b", 999'999)}})});
  for (int round = 0; round < 3; ++round)
    CHECK_EQUAL(tally({"/three"}, 10), counts{{"a", 5}, {"b", 3}, {"500", 2}});
  CAF_CHECK_LESS_OR_EQUAL(std::abs(tally({"/large"}, 100)["a"] - 50), 3);
}

CAF_TEST(the headers of a rule are changed before those of its backend) {
  const header_changes changes{{"gone"}, {{"Set", "new"}}, {{"Add", "rule"}}};
  auto rule = rule_with({on_request(changes), on_response(changes)});
  rule.backends[0].filters = {
      on_request({.set = {{"Host", "inner.test"}}, .added = {{"Add", "backend"}}}),
      on_response({.added = {{"Add", "backend"}}})};
  serve({under("/changed", rule), under("/", rule_with({}))});

  const auto answer =
      send({"/changed", {"Gone: 1", "Set: 1", "Set: 2", "Add: own", "Respond: Gone: 1"}});
  CHECK_EQUAL(answer.echoed("gone"), "");
  CHECK_EQUAL(answer.echoed("set"), "new");
  CHECK_EQUAL(answer.echoed("add"), "own|rule|backend");
  CHECK_EQUAL(answer.echoed("host"), "inner.test");
  CHECK_EQUAL(answer.header("gone"), "");
  CHECK_EQUAL(answer.header("set"), "new");
  CHECK_EQUAL(answer.header("add"), "rule|backend");
  CHECK_EQUAL(send({"/", {"Gone: 1"}}).echoed("gone"), "1");
}

CAF_TEST(a redirect takes what it is not given from the listener) {
  const struct {
    int port;
    request_redirect target;
    const char* location;
  } cases[] = {
      {80, {.hostname = "b.test"}, "http://b.test/p?q=1"},
      {8080, {.status = 301}, "http://shop.test:8080/p?q=1"},
      {8081, {.scheme = "https", .status = 303}, "https://shop.test/p?q=1"},
      {8082, {.port = 80, .status = 307}, "http://shop.test/p?q=1"},
      {8083, {.scheme = "https", .port = 80, .status = 308}, "https://shop.test:80/p?q=1"},
      {443, {}, "https://shop.test/p?q=1"},
      {8443, {}, "https://shop.test:8443/p?q=1"},
      {9443, {.scheme = "http"}, "http://shop.test/p?q=1"},
  };
  std::map<int, proxy_port> ports;
  for (const auto& each : cases) {
    const filter_list filters{each.target, on_response({.set = {{"Why", "moved"}}})};
    ports[each.port] = {each.port % 1000 == 443, {under("/", {filters})}};
  }
  set_table("lb", ports);
  CHECK_EQUAL(load(), "");
  for (const auto& each : cases) {
    const auto answer =
        send({.target = "/p?q=1", .host = "shop.test:7", .mark = mark_of("lb", each.port)});
    CHECK_EQUAL(answer.status, each.target.status);
    CHECK_EQUAL(answer.header("location"), each.location);
    CHECK_EQUAL(answer.header("why"), "moved");
  }
}

CAF_TEST(rewrites and redirects replace paths alike) {
  const struct {
    std::string path, prefix;
    path_change change;
    std::string wanted;
  } cases[] = {
      {"/foo/bar", "/foo", {"/xyz", true}, "/xyz/bar"},
      {"/foo/bar", "/foo/", {"/xyz/", true}, "/xyz/bar"},
      {"/foo", "/foo", {"/xyz", true}, "/xyz"},
      {"/foo/", "/foo", {"/xyz", true}, "/xyz/"},
      {"/foo/bar", "/foo", {"", true}, "/bar"},
      {"/foo/", "/foo", {"", true}, "/"},
      {"/foo", "/foo", {"/", true}, "/"},
      {"/foo?q=/1", "/", {"/xyz", true}, "/xyz/foo?q=/1"},
      {"/foo/bar?q=1", "/foo", {"/whole/"}, "/whole/?q=1"},
      {"/foo", "/foo", {"a b?%20\n"}, "/a%20b%3F%20%0A"},
  };
  std::vector<proxy_entry> entries;
  for (const auto& each : cases) {
    const auto id = std::to_string(&each - cases);
    entries.push_back(
        {"rewrite" + id, {each.prefix}, rule_with({url_rewrite{"inner.test", each.change}})});
    entries.push_back({"redirect" + id,
                       {each.prefix},
                       rule_with({request_redirect{.hostname = "b", .path = each.change}})});
  }
  serve(entries);
  for (const auto& each : cases) {
    const auto id = std::to_string(&each - cases);
    const auto rewritten = send({.target = each.path, .host = "rewrite" + id});
    CHECK_EQUAL(rewritten.echoed_target(), each.wanted);
    CHECK_EQUAL(rewritten.echoed("host"), "inner.test");
    CHECK_EQUAL(send({.target = each.path, .host = "redirect" + id}).header("location"),
                "http://b" + each.wanted);
  }
}

CAF_TEST(CORS answers preflights and marks the responses to allowed origins) {
  const cors_policy listed{{"https://a.test:443", "https://*.b.test", "http://*:81"},
                           {"GET", "PUT"},
                           {"x-1"},
                           {"x-3", "x-4"},
                           false,
                           60};
  serve({under("/listed", rule_with({listed})),
         under("/any", rule_with({cors_policy{{"*"}, {"*"}, {"*"}, {"*"}, true}}))});
  const auto granted = [](const response& answer) {
    auto all = std::to_string(answer.status);
    for (const std::string name : {"allow-origin", "allow-methods", "allow-headers",
                                   "expose-headers", "allow-credentials", "max-age"})
      all += ";" + answer.header("access-control-" + name);
    return all;
  };
  for (const std::string origin : {"https://a.test", "https://x.y.b.test", "http://c.test:81"})
    CHECK_EQUAL(granted(send(preflight("/listed", origin))),
                "204;" + origin + ";GET, PUT;x-1;x-3, x-4;;60");
  for (const auto* origin : {"http://a.test", "https://a.test:1", "https://b.test",
                             "https://a.test.c", "https://axtest", "http://c.test"})
    CHECK_EQUAL(granted(send(preflight("/listed", origin))), "204;;;;;;");
  CHECK_EQUAL(granted(send({"/listed", {"Origin: https://a.test"}})),
              "200;https://a.test;;;x-3, x-4;;");
  CHECK_EQUAL(
      granted(send({"/listed", {"Origin: https://c", "Respond: Access-Control-Allow-Origin: *"}})),
      "200;;;;;;");
  CHECK_EQUAL(send({.target = "/listed", .method = "OPTIONS"}).header("server"), "a");

  const auto any = send(preflight("/any", "https://c:1"));
  CHECK_CONTAINS(granted(any), "204;https://c:1;PUT;x-1, x-2;");
  CHECK_EQUAL(any.header("access-control-allow-credentials"), "true");
  CHECK_EQUAL(any.header("vary"), "Origin");
  CHECK_CONTAINS(send({"/any", {"Origin: https://c"}}).header("access-control-expose-headers"),
                 "server");
}

CAF_TEST(the rewrite of a backend takes the place of that part of its rule) {
  auto rule = rule_with({url_rewrite{"rule.test", {{"/rule", true}}}});
  rule.backends[0].filters = {url_rewrite{.path = {{"/own", true}}}};
  rule.backends.push_back(to_service("b"));
  rule.backends[1].filters = {url_rewrite{"b.test"}};
  auto alone = rule_with({});
  alone.backends[0].filters = rule.backends[0].filters;
  serve({under("/alone", alone), under("/app", rule)});
  std::set<std::string> rewritten;
  for (const auto& answer : {send({"/app/x?q"}), send({"/app/x?q"})})
    rewritten.insert(answer.header("server") + " " + answer.echoed("host")
                     + answer.echoed_target());
  CHECK_EQUAL(join(rewritten, ", "), "a rule.test/own/x?q, b b.test/rule/x?q");
  CHECK_EQUAL(send({"/alone/../x"}).status, 400);
}

CAF_TEST(HAProxy has metrics for servers and none for spare sections) {
  serve({under("/", rule_with({}))});
  connection scraper{metrics_port, false};
  const auto all = scraper.exchange(call{"/metrics"}.text()).body;
  CHECK_CONTAINS(all, "haproxy_process_");
  CHECK_CONTAINS(all, "shop_a_80");
  CHECK_LACKS(all, "upstream.1");
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace requests_suite
