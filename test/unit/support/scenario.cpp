#include "test/unit/support/scenario.hpp"

#include "actors/rules/resolve/intents.hpp"
#include "actors/rules/resolve/lower_to_oci.hpp"
#include "actors/rules/resolve/lower_to_proxy.hpp"
#include "actors/rules/resolve/tls_options.hpp"
#include "test/support/filters.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/property.hpp"

namespace troupe::testing {
namespace {

using strings = std::vector<std::string>;
using variety = scenario::variety;

constexpr auto pattern = match_type::regular_expression;

const strings hostnames{"a.x.io", "b.a.x.io", "x.io", "*.x.io", "*.a.x.io", "*.io"};
const strings secrets{"c0", "c1", "c2"};
/// Unescaped, the last would end its string and match everything.
const strings awkward_values{"o'n", "on\\", "o\"n", "x', http.request.url.path sw '/"};

listener any_listener(int index, bool is_plain) {
  const auto name = "l" + std::to_string(index);
  const auto port = scenario_ports.at(static_cast<std::size_t>(below(2)));
  const auto hostname = below(3) == 0 ? "" : one_of(hostnames);
  if (is_plain || (port == 80) != one_in(12))
    return http_listener(name, port, hostname);
  auto listener = https_listener(name, port, hostname);
  listener.tls.certificates.front().key.name = one_of(secrets);
  if (one_in(8))
    listener.tls.options[rules::versions_option] = "TLSv1.2";
  if (one_in(5))
    listener.tls.options[rules::protocol_option] = one_of({"HTTP2", "GRPC"});
  return listener;
}

/// The API server admits no two listeners with the same port, protocol and hostname.
std::vector<listener> any_listeners(bool is_plain, const std::optional<object_key>& set = {}) {
  std::vector<listener> listeners;
  std::set<std::pair<listen_point, std::string>> distinct;
  for (int index = 0, count = 1 + below(4); index < count; ++index) {
    auto listener = any_listener(index, is_plain);
    listener.set = set;
    if (distinct.emplace(listener.point(), listener.protocol).second)
      listeners.push_back(listener);
  }
  return listeners;
}

value_match any_value_test(const std::string& name) {
  if (one_in(8))
    return {name, one_of(awkward_values)};
  if (one_in(4))
    return {name, one_of({"on", "^o", "N$", "o.*", "o[nN]"}), pattern};
  return {name, one_of({"on", "ON"})};
}

route_match any_http_match() {
  route_match match{one_of({"/", "/", "/a", "/a/b", "/ab"}),
                    one_in(4) ? match_type::exact : match_type::prefix};
  if (one_in(5))
    match = {one_of({"/a/.*", "^/a", "^/a$", ".*/b", "c$", "/a\\.b", "/.*", "/a.b"}), pattern};
  for (const auto* name : {"Env", "tier"}) {
    if (one_in(7))
      match.headers.push_back(any_value_test(name));
    if (one_in(9))
      match.query.push_back(any_value_test(name));
  }
  return match;
}

route_match any_grpc_match() {
  auto match = one_of<route_match>(
      {{}, exact("/a/b"), {"/a/", match_type::starts_with}, {"/b", match_type::ends_with}});
  if (one_in(5))
    match.headers.push_back(any_value_test("Env"));
  return match;
}

std::vector<backend_ref> any_backends(bool is_plain, bool is_grpc) {
  const auto choices = is_grpc != one_in(8) ? strings{"s4", "s5"} : strings{"s0", "s1", "s2", "s3"};
  std::vector<backend_ref> backends;
  for (int count = !is_plain && one_in(4) ? 2 : 1; count > 0; --count)
    backends.push_back({{{"", "Service"}, {"shop", one_in(12) ? "absent" : one_of(choices)}},
                        80,
                        one_of<int>({1, 1, 1, 3, 9, 0})});
  return backends;
}

route_filter any_modifier() {
  return one_of<route_filter>({on_request({.set = {{"X-Team", "red"}}}),
                               on_request({.set = {{"X-Team", "blue"}}}),
                               on_response({.removed = {"X-Team"}})});
}

route_rule any_rule(bool is_plain, bool is_grpc) {
  route_rule rule{.matches = {}};
  for (int count = one_in(4) ? 2 : 1; count > 0; --count)
    rule.matches.push_back(is_grpc ? any_grpc_match() : any_http_match());
  if (!is_plain && !is_grpc && one_in(4)) {
    rule.filters = {
        one_of<request_redirect>({{"https"}, {"", "y.io", 0, {}, 301}, {"", "", 81, {{"/to"}}}})};
    return rule;
  }
  rule.backends = any_backends(is_plain, is_grpc);
  if (!is_plain && one_in(4))
    rule.filters = {any_modifier()};
  return rule;
}

void go_beyond_oci(route_rule& rule) {
  for (auto& match : rule.matches) {
    if (one_in(6))
      match.method = one_of({"GET", "POST"});
    if (one_in(10))
      match = {one_of(true_patterns), pattern, match.headers, match.query, match.method};
  }
  if (find_filter<request_redirect>(rule.filters) == nullptr && one_in(12))
    rule.filters.emplace_back(url_rewrite{"inner.io"});
  if (one_in(20))
    rule.filters.emplace_back(unknown_filter{"ExtensionRef"});
}

template <class Route>
shared<route> any_route(int number, variety kinds) {
  const bool is_plain = kinds == variety::plain;
  Route made;
  made.meta = named("r" + std::to_string(number), below(3));
  made.parents = {parent_named(one_of({"edge", "edge", "side"}), one_of({"", "", "l0", "l1"}))};
  if (one_in(3))
    made.parents.push_back({{std::string{gateway_group}, "ListenerSet"}, {"", one_of({"x", "y"})}});
  for (int count = below(3); count > 0; --count)
    made.hostnames.push_back(one_of(hostnames));
  for (int count = 1 + below(2); count > 0; --count)
    made.rules.push_back(any_rule(is_plain, std::same_as<Route, grpc_route>));
  if (kinds == variety::proxied && std::same_as<Route, http_route>)
    std::ranges::for_each(made.rules, go_beyond_oci);
  return share(made);
}

void add_services(scenario& cluster) {
  backend_tls_policy policy;
  policy.meta = named("policy");
  for (const auto& name : scenario_services) {
    service made;
    made.meta = named(name);
    made.ports = {{"http", 80}};
    cluster.found.services[made.meta.key] = share(made);
    if (is_secured(name))
      policy.targets.push_back({made.meta.key});
  }
  cluster.security = {{share(policy)},
                      {{policy.meta.key, share(backend_trust{one_of({"ca", "ca", "new ca"})})}},
                      {{policy.meta.key, {"ca"}}}};
}

void add_secrets(scenario& cluster) {
  for (const auto& name : secrets) {
    secret made;
    made.keys = keys_named(name + (one_in(4) ? " renewed" : ""));
    cluster.found.secrets[{"shop", name}] = share(made);
  }
}

} // namespace

scenario::scenario(variety kinds) : kinds(kinds) {
  const bool is_plain = kinds == variety::plain;
  add_services(*this);
  add_secrets(*this);
  for (const auto* name : {"edge", "side"}) {
    if (one_in(gateways.empty() ? 10 : 2))
      continue;
    auto& made = gateways.emplace_back();
    made.meta = named(name, below(2));
    made.listeners = any_listeners(is_plain);
  }
  for (const auto* name : {"x", "y"}) {
    if (is_plain || !one_in(3))
      continue;
    listener_set made;
    made.meta = named(name, below(2));
    made.gateway_key = {"shop", one_of({"edge", "edge", "side"})};
    made.listeners = any_listeners(is_plain, made.meta.key);
    sets.push_back(share(made));
  }
  for (int number = below(8); number > 0; --number)
    routes.push_back(any_http_route(number, kinds));
  for (int number = is_plain ? 0 : below(3); number > 0; --number)
    routes.push_back(any_route<grpc_route>(number, kinds));
}

rules::merged_listeners scenario::merged_listeners_of(const gateway& subject) const {
  auto its_sets = sets;
  std::erase_if(its_sets, [&](const auto& set) { return set->gateway_key != subject.meta.key; });
  auto merged = rules::merge_listeners(subject, its_sets);
  rules::resolve_listeners(merged, subject, found, wall_time{});
  return merged;
}

rules::lowered_route scenario::resolution_of(const route& subject) const {
  const auto resolved = rules::resolve(subject, found, security);
  const auto on_oci = rules::lower_to_oci(resolved);
  return kinds == variety::proxied ? rules::lower_to_proxy(resolved, on_oci) : on_oci;
}

std::vector<rules::gateway_input> scenario::inputs() const {
  std::vector<shared<route_report>> reports;
  for (const auto& each : routes) {
    auto report = report_of(each->meta.key.name, resolution_of(*each).rules);
    report.source = source_of(each->route_kind(), each->meta);
    report.meta.key = route_report::key_of(report.id());
    report.parents = each->parents;
    report.hostnames = each->hostnames;
    reports.push_back(share(report));
  }
  std::vector<rules::gateway_input> all;
  all.reserve(gateways.size());
  for (const auto& each : gateways)
    all.push_back({share(rules::intents_of(each, merged_listeners_of(each), {.current = {{"lb"}}},
                                           {}, {}, false)
                             .at(0)),
                   reports});
  return all;
}

simulation serving_all_of(const scenario& cluster, const oci::limits& limits) {
  simulation model{.gateways = cluster.inputs(), .limits = limits};
  for (int first = 1; const auto& name : scenario_services)
    model.ready[name] = pods(1 + below(3), first += 10);
  return model;
}

shared<route> any_http_route(int number, variety kinds) {
  return any_route<http_route>(number, kinds);
}

web_request any_request(int port) {
  web_request request{
      one_of({"/", "/a", "/a/", "/a/b", "/a/bc", "/ab", "/A", "/a/b/c", "/a.b", "/z/b"})};
  request.headers["host"] =
      one_of({"a.x.io", "A.X.io", "b.a.x.io", "c.a.x.io", "c.x.io", "x.io", "ax.io", "a.x.io.net"})
      + one_of({"", ":" + std::to_string(port)});
  if (one_in(2))
    request.headers["content-type"] = "application/grpc+proto";
  for (auto* values : {&request.headers, &request.query})
    for (const auto* name : {"env", "tier", "Env"})
      if (one_in(2) && (values == &request.query || *name != 'E'))
        (*values)[name] = one_of({"on", "ON", "on", "ON", "oN", "o'n", "on\\"});
  return request;
}

} // namespace troupe::testing
