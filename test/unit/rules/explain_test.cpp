#define CAF_SUITE explain
#include "test/unit/support/checks.hpp"

#include "actors/rules/explain/proxy_answer.hpp"
#include "adapters/views/explanation.hpp"
#include "test/unit/support/builders.hpp"

namespace explain_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

rules::snapshot site_of(rules::gateway_input gateway, oci::limits limits = {}) {
  return {.id = gateway.intent->gateway_key().name,
          .ours = {rules::names{}},
          .limits = limits,
          .serving = share(std::vector{gateway}),
          .supply = share(rules::backend_supply{})};
}

rules::explanation explained(const rules::snapshot& site, const std::string& url,
                             strings headers = {}) {
  return value_of(views::answer({.url = url, .headers = std::move(headers)}, {site}));
}

strings losers(const rules::explanation& told) {
  strings lines;
  for (const auto& each : told.candidates)
    lines.push_back(each.route.key.name + ": " + each.reason);
  return lines;
}

route_report route_matching(const std::string& name, const route_match& match, int second = 0) {
  return report_of(name, {rule_to(name, match)}, second);
}

} // namespace

CAF_TEST(each loser is told the first rule of precedence that it lost on) {
  auto with_header = prefix("/a/b");
  with_header.headers = {{"x-beta", "1"}};
  const auto site = site_of(
      serving({route_matching("short", prefix("/a")), route_matching("old", prefix("/a/b"), 1),
               route_matching("young", prefix("/a/b"), 2), route_matching("beta", with_header),
               route_matching("exact", exact("/a/b")), route_matching("unrelated", prefix("/z"))}));

  const auto told = explained(site, "http://shop/a/b/c", {"X-Beta: 2"});
  CHECK_EQUAL(told.winner.value().route.key.name, "old");
  CHECK_EQUAL(told.backends.at(0).backend_set, set_of("old"));
  CHECK_EQUAL(losers(told), strings{"young: it matches, but route shop/old is older",
                                    "short: it matches, but the prefix /a/b is longer",
                                    "exact: the path is not exactly /a/b",
                                    "beta: the header x-beta is not \"1\""});
  CHECK_EQUAL(losers(explained(site, "shop/a/b/", {"x-beta:1"})).at(0),
              "old: it matches, but the winner tests more headers");
  CHECK_EQUAL(losers(explained(site, "shop/a/b#top")).at(0),
              "old: it matches, but an exact path beats a prefix");
}

CAF_TEST(a rule that is not served says why) {
  auto elsewhere = route_matching("elsewhere", prefix("/a"));
  elsewhere.parents = {parent_named("edge", "https")};
  lowered_rule by_method{.why_closed = reason{cause::unsupported_field, {"method"}},
                         .dropped_matches = {{.method = "GET"}}};
  const auto site = site_of(
      serving({route_matching("first", prefix("/b")), route_matching("late", prefix("/a"), 1),
               elsewhere, report_of("method", {by_method})}),
      {.backend_sets = 2});

  const auto told = explained(site, "shop/a");
  CAF_CHECK(!told.winner);
  CHECK_EQUAL(told.verdict, "No rule of listener http matches, so OCI answers 502.");
  const auto lines = losers(told);
  CHECK_CONTAINS(lines.at(0), "late: it matches, but is not served: the route does not fit");
  CHECK_CONTAINS(lines.at(1),
                 "elsewhere: it matches, but is not served: the Gateway has no listener");
  CHECK_EQUAL(lines.at(2), "method: it is not served: method is not supported");
}

CAF_TEST(a more specific listener keeps its hosts from the others) {
  auto general = route_matching("general", prefix("/"));
  general.parents = {parent_named("edge", "any")};
  const auto site = site_of(
      serving({general},
              intent_of("edge", {http_listener("any"), http_listener("shop", 80, "shop.test")})));

  const auto told = explained(site, "10.0.0.1/", {"Host: SHOP.test:81"});
  CHECK_EQUAL(told.listener, "shop");
  CAF_CHECK(!told.winner);
  CHECK_CONTAINS(losers(told).at(0), "the listener for shop.test is more specific");
  CHECK_EQUAL(explained(site, "other.test").listener, "any");
  CHECK_EQUAL(explained(site, "other.test:81").verdict, "No Gateway serves a listener on port 81.");
  CHECK_CONTAINS(explained(site, "https://other.test:80").verdict, "speaks HTTP, not HTTPS");
}

CAF_TEST(the gateway is asked for only if several would serve) {
  auto second = report_of("two", {rule_to("two", prefix("/both")), rule_to("two", prefix("/two"))});
  second.parents = {parent_named("inner")};
  std::vector sites{site_of(serving({route_matching("one", prefix("/both"))})),
                    site_of(serving({second}, intent_of("inner", {http_listener("http")})))};
  sites.front().observed = share(oci::load_balancer{.addresses = {"10.0.0.1"}});

  CHECK_EQUAL(value_of(views::answer({"a/two"}, sites)).gateway, "shop/inner");
  CHECK_CONTAINS(error_of(views::answer({"a/both"}, sites)).message, "shop/edge, shop/inner");
  CHECK_EQUAL(value_of(views::answer({"10.0.0.1/both"}, sites)).gateway, "shop/edge");
  CHECK_EQUAL(value_of(views::answer({.url = "a/both", .gateway = "inner"}, sites)).gateway,
              "shop/inner");
  CHECK_CONTAINS(error_of(views::answer({.url = "a", .gateway = "shop/x"}, sites)).message,
                 "no Gateway shop/x");
}

CAF_TEST(a question is read as curl would and refused without echoing secrets) {
  const auto request =
      value_of(views::to_request({" Shop.Test:8080/a%20b?x=1+2&y=%2F&z&u=http://a ", "post"}));
  CHECK_EQUAL(request.method, "POST");
  CHECK_EQUAL(request.host, "shop.test:8080");
  CHECK_EQUAL(request.path, "/a%20b");
  CAF_CHECK(
      (request.query == rules::http_request::pairs{{"x", "1 2"}, {"y", "/"}, {"u", "http://a"}}));

  CHECK_CONTAINS(error_of(views::to_request({"/cart"})).message, "needs a host");
  CHECK_CONTAINS(error_of(views::to_request({"ftp://a"})).message, "not a valid http, https");
  CHECK_CONTAINS(error_of(views::to_request({"a", "GE T"})).message, "not an HTTP method");
  CHECK_LACKS(error_of(views::to_request({"a", "", {"Bearer hunter2"}})).message, "hunter2");
}

CAF_TEST(a query is kept as typed for a redirect to hand back) {
  CHECK_EQUAL(value_of(views::to_request({"a/b?ids[]=é&c=%5B#top"})).raw_query, "ids[]=é&c=%5B");
  CHECK_EQUAL(value_of(views::to_request({"a/b#top?c"})).raw_query, "");
}

CAF_TEST(to the proxy a query key with no equals sign has an empty value) {
  const auto sent = value_of(views::to_request({"a/?%70&p=v&q=w&q"}));
  CAF_CHECK((sent.query == rules::http_request::pairs{{"p", "v"}, {"q", "w"}}));
  CAF_CHECK((rules::as_forwarded(sent).query == rules::http_request::pairs{{"p", ""}, {"q", "w"}}));
}

CAF_TEST(when no gateway serves it the one with the nearest miss is shown) {
  auto elsewhere = route_matching("one", prefix("/"));
  elsewhere.hostnames = {"a.test"};
  auto near = route_matching("two", prefix("/cart"));
  near.hostnames = {"b.test"};
  near.parents = {parent_named("inner")};
  const std::vector sites{site_of(serving({elsewhere})),
                          site_of(serving({near}, intent_of("inner", {http_listener("http")})))};
  CHECK_EQUAL(losers(value_of(views::answer({"b.test/crt?ids[]=1|2"}, sites))),
              strings{"two: the path is not under /cart"});
}

CAF_TEST(objects that reached no load balancer are named if they bear on the request) {
  http_route typo;
  typo.meta = named("typo");
  typo.rules = {{{prefix("/cart/")}}};
  gateway secure;
  secure.meta = named("secure");
  secure.listeners = {{.port = 443}};
  const std::vector<views::unattached_route> all{
      {share(typo), "waiting for Gateway shop/egde to exist"},
      {share(secure), "waiting for GatewayClass x to exist"}};
  const std::vector sites{site_of(serving({route_matching("all", prefix("/"))}))};

  CHECK_EQUAL(
      losers(value_of(views::answer({"a/cart"}, sites, all))),
      strings{"typo: it matches, but is not served: waiting for Gateway shop/egde to exist"});
  CHECK_EQUAL(losers(value_of(views::answer({"a/other"}, sites, all))), strings{});
  CHECK_EQUAL(value_of(views::answer({"https://a/"}, sites, all)).notes,
              strings{"Gateway shop/secure: waiting for GatewayClass x to exist"});
}

} // namespace explain_suite
