#define CAF_SUITE listeners
#include "test/unit/support/checks.hpp"

#include "actors/rules/status/listener_status.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/evaluator.hpp"
#include "test/unit/support/simulation.hpp"

namespace listeners_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using listener_list = std::vector<listener>;
using progress = route_outcome::progress;

/// The reason that each listener is refused. Each of `sets` is younger than the one before.
strings conflicts(const listener_list& own, const std::vector<listener_list>& sets = {}) {
  gateway parent;
  parent.listeners = own;
  std::vector<shared<listener_set>> youngest_first;
  for (int second = 0; const auto& listeners : sets) {
    listener_set set;
    set.meta = named("set" + std::to_string(9 - second), second);
    set.listeners = listeners;
    youngest_first.insert(youngest_first.begin(), share(set));
    ++second;
  }
  strings reasons;
  for (const auto& each : rules::merge_listeners(parent, youngest_first).listeners)
    reasons.push_back(each.verdict.rejected.value_or(rejection{}).reason);
  return reasons;
}

rejection rejected(const simulation& model, const std::string& name, const listen_point& point) {
  return model.placed().rejected_listeners[{"shop", name}][point];
}

treatment asking(const simulation& model, const std::string& host, const std::string& path = "/",
                 int port = 80) {
  return treatment_of(model.observed, port, {path, {{"host", host}}});
}

route_report on_host(const std::string& hostname, route_report route) {
  route.hostnames = {hostname};
  return route;
}

simulation settled_on(const rules::gateway_input& input, const oci::limits& limits = {}) {
  simulation model{
      .gateways = {input}, .ready = {{"a", pods(1)}, {"b", pods(1, 2)}}, .limits = limits};
  model.settle();
  return model;
}

void change(simulation& model, const rules::gateway_input& input) {
  model.gateways = {input};
  model.settle();
}

gateway_intent two_hosts() {
  return intent_of("edge", {https_listener("a", 443, "a.io"), https_listener("b", 443, "*.b.io")});
}

} // namespace

// -- Conflicts ------------------------------------------------------------------------------------

CAF_TEST(within one owner conflicting listeners all lose and across owners the older wins) {
  const auto plain = http_listener("plain", 80, "a.io");
  const auto secure = https_listener("secure", 80);
  CHECK_EQUAL(conflicts({plain, secure, http_listener("other", 81)}),
              strings{"ProtocolConflict", "ProtocolConflict", ""});
  CHECK_EQUAL(conflicts({plain}, {{secure, plain}}),
              strings{"", "ProtocolConflict", "HostnameConflict"});
  CHECK_EQUAL(conflicts({}, {{secure}, {plain}}), strings{"", "ProtocolConflict"});
  CHECK_EQUAL(
      conflicts({plain}, {{{.port = 80, .protocol = "TCP"}, {.port = 1, .protocol = "TCP"}}}),
      strings{"", "ProtocolConflict", "UnsupportedProtocol"});
}

CAF_TEST(HTTPS and TLS share a port that can be passed through if their hostnames differ) {
  listener secure{.hostname = "a.io", .port = 443, .protocol = "HTTPS", .can_pass_through = true};
  listener ended{.hostname = "b.io", .port = 443, .protocol = "TLS", .can_pass_through = true};
  auto passed = ended;
  passed.tls.is_passthrough = true;
  CHECK_EQUAL(conflicts({secure, ended}, {{passed}}), strings{"", "", "HostnameConflict"});
  secure.can_pass_through = ended.can_pass_through = false;
  CHECK_EQUAL(conflicts({secure, ended}), strings{"ProtocolConflict", "ProtocolConflict"});
}

CAF_TEST(a listener is not served without its filters) {
  CHECK_EQUAL(conflicts({{.port = 80, .protocol = "HTTP", .has_filters = true}}),
              strings{"UnsupportedValue"});
}

CAF_TEST(a younger Gateway shares a port only for hosts that the older leaves) {
  const simulation model{
      {serving({}, intent_of("young",
                             {http_listener("a", 80, "a.x.io"), http_listener("b", 80, "*.io"),
                              https_listener("c", 80, "c.net")},
                             1)),
       serving({}, intent_of("old", {http_listener("http", 80, "*.x.io")}))}};
  CHECK_EQUAL(rejected(model, "young", {80, "a.x.io"}).reason, "HostnameConflict");
  CHECK_EQUAL(rejected(model, "young", {80, "*.io"}).reason, "");
  CHECK_EQUAL(rejected(model, "young", {80, "c.net"}).reason, "ProtocolConflict");
}

CAF_TEST(a listener that its load balancer refuses is conflicted in status) {
  gateway_outcome outcome;
  outcome.rejected_listeners[{80, ""}] = {"HostnameConflict", "taken"};
  const auto listener = http_listener("http");
  const auto status =
      rules::status_of({listener}, rules::verdicts_on({{listener}}, {share(outcome)}), {}, {}, {})
          .at(0);
  CHECK_EQUAL(rules::find_condition(status.conditions, "Accepted")->reason, "PortUnavailable");
  CAF_CHECK(rules::is_true(status.conditions, "Conflicted"));
}

// -- Certificates ---------------------------------------------------------------------------------

CAF_TEST(each host is shown its own certificate and any other the first) {
  const auto model = settled_on(serving({}, two_hosts()));
  CHECK_EQUAL(model.observed.listeners.size(), 2U);
  CHECK_EQUAL(asking(model, "a.io", "/", 443).certificate, "a");
  CHECK_EQUAL(asking(model, "x.b.io", "/", 443).certificate, "b");
  CHECK_EQUAL(asking(model, "other.net", "/", 443).certificate, "a");
}

CAF_TEST(the first listener decides the TLS versions of a port) {
  auto edge = two_hosts();
  auto model = settled_on(serving({}, edge));
  edge.terminations.at({443, "*.b.io"}).versions = {"TLSv1.3"};
  change(model, serving({}, edge));
  CHECK_CONTAINS(rejected(model, "edge", {443, "*.b.io"}).message, "TLS versions");

  model = settled_on(serving({}, edge = two_hosts()));
  edge.terminations.at({443, "a.io"}).versions = {"TLSv1.3"};
  model.gateways = {serving({}, edge)};
  CHECK_CONTAINS(model.step().value().warning, "must go until");
  model.settle();
  CHECK_EQUAL(model.observed.listeners.size(), 2U);
  for (const auto& [name, listener] : model.observed.listeners)
    CAF_CHECK(listener.tls.value().versions == std::set<std::string>{"TLSv1.3"});
}

CAF_TEST(a host past the limit of hostnames is refused alone) {
  auto listeners = two_hosts().listeners;
  listeners.push_back(https_listener("c", 443, "c.io"));
  const auto model = settled_on(serving({}, intent_of("edge", listeners)), {.hostnames = 1});
  CHECK_CONTAINS(rejected(model, "edge", {443, "c.io"}).message, "1 hostnames");
  CHECK_EQUAL(asking(model, "x.b.io", "/", 443).certificate, "b");
}

// -- gRPC -----------------------------------------------------------------------------------------

CAF_TEST(a port keeps the kind of route that it carries unless it speaks HTTP2) {
  auto edge = intent_of("edge", {https_listener("web")});
  const auto calls = as_grpc(report_of("calls", {over_tls(rule_to("a", exact("/s/m")))}, 9));
  const auto bare = as_grpc(simple_route("bare", "b"));
  auto model = settled_on(serving({calls}, edge));
  change(model, serving({calls, bare, simple_route("page", "b")}, edge));
  CHECK_EQUAL(model.observed.listeners.at("troupe_http_443").protocol, "GRPC");
  CAF_CHECK(outcome_of(model, "calls").state == progress::serving);
  CAF_CHECK(outcome_of(model, "page").state == progress::turned_away);
  CHECK_CONTAINS(outcome_of(model, "bare").detail, "BackendTLSPolicy");

  edge.terminations.at({443, ""}).protocol = "HTTP2";
  change(model, serving({calls, simple_route("page", "b")}, edge));
  CAF_CHECK(outcome_of(model, "page").state == progress::serving);
  CHECK_EQUAL(asking(model, "a.io", "/s/m", 443).backend_set, "troupe_default");
}

// -- Redirects and header edits -------------------------------------------------------------------

CAF_TEST(an ACME challenge suspends the redirect on its own host for as long as it lasts) {
  const auto upgrade = report_of("upgrade", {redirecting(prefix("/"))});
  const auto solver = on_host("a.io", report_of("solver", {rule_to("a", exact("/acme/x"))}, 1));
  auto model = settled_on(serving({upgrade}));
  const auto before = model.observed;
  CAF_CHECK(asking(model, "a.io").redirection == redirect{"https", "", 443});

  change(model, serving({upgrade, solver}));
  CHECK_EQUAL(asking(model, "a.io", "/acme/x").backend_set, set_of("a"));
  CHECK_EQUAL(asking(model, "a.io").backend_set, "troupe_default");
  CAF_CHECK(asking(model, "b.io", "/acme/x").redirection);
  CAF_CHECK(outcome_of(model, "upgrade").state == progress::suspended);
  CHECK_CONTAINS(outcome_of(model, "upgrade").detail, "shop/solver");

  change(model, serving({upgrade}));
  CAF_CHECK(model.observed == before);
}

CAF_TEST(a host that leaves a redirect has its backend first) {
  const auto upgrade = report_of("upgrade", {redirecting(prefix("/"))});
  auto model = settled_on(serving({upgrade}));
  model.gateways = {serving({upgrade, on_host("a.io", report_of("own", {rule_to("a", {})}))})};
  while (model.step())
    CAF_CHECK(asking(model, "a.io").backend_set != "troupe_default");
  CHECK_EQUAL(asking(model, "a.io").backend_set, set_of("a"));
}

CAF_TEST(
    a rule that turns into a redirect is served throughout though the TLS versions change too) {
  const auto rest = report_of("rest", {rule_to("b", {})}, 1);
  for (const bool needs_own_listener : {false, true}) {
    const auto routes_with = [&](const lowered_rule& rule) {
      const auto own = report_of("own", {rule});
      return needs_own_listener ? std::vector{on_host("a.io", own), rest} : std::vector{own};
    };
    auto intent = intent_of("edge", {https_listener("https")});
    auto model = settled_on(serving(routes_with(rule_to("a", {})), intent));
    intent.terminations.begin()->second.versions = {"TLSv1.2"};
    model.gateways = {serving(routes_with(redirecting({}, {.hostname = "b.io"})), intent)};
    while (model.step())
      CAF_CHECK(asking(model, "a.io", "/", 443).backend_set != "troupe_default");
    CAF_CHECK(asking(model, "a.io", "/", 443).redirection);
  }
}

CAF_TEST(a redirect of a prefix takes whole segments) {
  const auto model = settled_on(
      serving({report_of("r", {redirecting(prefix("/old"), {.path = "/new"}), rule_to("a", {})})}));
  CAF_CHECK(asking(model, "a.io", "/old").redirection == redirect{.port = 80, .path = "/new"});
  CAF_CHECK(asking(model, "a.io", "/old/x").redirection);
  CHECK_EQUAL(asking(model, "a.io", "/older").backend_set, set_of("a"));
}

CAF_TEST(of rules with different edits what is served stays and else the one with none) {
  const auto red = report_of("red", {editing(rule_to("a", prefix("/red")), "red")}, 5);
  const auto bare = simple_route("bare", "b", 9);
  auto model = settled_on(serving({red}));
  change(model, serving({red, bare}));
  CAF_CHECK(asking(model, "a.io", "/red").header_edits == red.rules[0].header_edits);
  CHECK_EQUAL(asking(model, "a.io", "/bare").backend_set, "troupe_default");
  CAF_CHECK(outcome_of(model, "bare").state == progress::suspended);

  model = settled_on(serving({red, bare}));
  CAF_CHECK(asking(model, "a.io", "/bare").header_edits.empty());
  CHECK_EQUAL(asking(model, "a.io", "/red").backend_set, "troupe_default");
  CHECK_EQUAL(asking(model, "a.io", "/bare").backend_set, set_of("b"));
}

CAF_TEST(each host has its own edits until the rules run out) {
  std::vector<route_report> routes;
  for (const std::string team : {"c", "b", "a"})
    routes.push_back(on_host(team + ".io", report_of(team, {editing(rule_to("a", {}), team)},
                                                     static_cast<int>(routes.size()))));
  const auto model = settled_on(serving(routes), {.rule_set_rules = 2});
  CAF_CHECK(asking(model, "c.io").header_edits == routes[0].rules[0].header_edits);
  CAF_CHECK(asking(model, "b.io").header_edits == routes[1].rules[0].header_edits);
  CHECK_EQUAL(asking(model, "a.io").backend_set, "troupe_default");
  CHECK_CONTAINS(outcome_of(model, "a").detail, "2 rules in all rule sets");
}

CAF_TEST(a quarantined route keeps its redirect) {
  const auto silent = report_of("silent", {redirecting(exact("/old"))});
  auto model = settled_on(serving({silent}));
  model.ours.frozen_routes = {rules::tag_of(silent.id())};
  change(model, serving({report_of("new", {redirecting(exact("/new"))}), simple_route("a", "a")}));
  CAF_CHECK(asking(model, "a.io", "/old").redirection);
  CHECK_EQUAL(asking(model, "a.io", "/a").backend_set, set_of("a"));
  CHECK_CONTAINS(outcome_of(model, "new").detail, "quarantined");
}

} // namespace listeners_suite
