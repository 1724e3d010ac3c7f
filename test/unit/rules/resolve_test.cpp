#define CAF_SUITE resolve

#include "actors/rules/core/patterns.hpp"
#include "actors/rules/observed/supply.hpp"
#include "actors/rules/resolve/lower_to_oci.hpp"
#include "actors/rules/status/reasons.hpp"
#include "test/support/filters.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"

namespace resolve_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

const group_kind service_kind{"", "Service"};
const group_kind route_kind{"gateway.networking.k8s.io", "HTTPRoute"};

service service_with(const object_key& key, std::vector<service::port> ports) {
  service made;
  made.meta.key = key;
  made.ports = std::move(ports);
  return made;
}

rules::referents known_services() {
  auto outside = service_with({"shop", "outside"}, {{"", 80}});
  outside.external_name = "example.org";
  rules::referents found;
  for (const auto& each :
       {service_with({"shop", "cart"},
                     {{"http", 80},
                      {"dns", 53, "UDP"},
                      {"h2", 81, "TCP", "kubernetes.io/h2c"},
                      {"ws", 82, "TCP", "kubernetes.io/ws"},
                      {"pp", 83, "TCP", "oke-gateway-api.jenyay.io/proxy-protocol-v2"}}),
        service_with({"bank", "pay"}, {{"", 80}}), outside})
    found.services[each.meta.key] = share(each);
  found.services[{"shop", "deleted"}] = nullptr;
  return found;
}

backend_ref ref_to(const std::string& name, int port = 80, int weight = 1) {
  return {{service_kind, {"shop", name}}, port, weight};
}

rules::lowered_route resolve_rules(std::vector<route_rule> written,
                                   const rules::referents& found = known_services()) {
  http_route subject;
  subject.meta = named("route");
  subject.rules = std::move(written);
  return rules::lower_to_oci(rules::resolve(subject, found));
}

std::string reason_of(const rules::lowered_route& resolved) {
  return resolved.broken_reference.value_or(rejection{}).reason;
}

shared<endpoint_slice> slice_of(std::map<std::string, int> ports,
                                std::vector<endpoint_slice::endpoint> endpoints,
                                bool is_ipv4 = true) {
  endpoint_slice slice;
  slice.ports = std::move(ports);
  slice.endpoints = std::move(endpoints);
  slice.is_ipv4 = is_ipv4;
  return share(slice);
}

} // namespace

CAF_TEST(a broken backend has its reason and its rule fails closed) {
  const struct {
    backend_ref ref;
    std::string want;
  } cases[] = {
      {ref_to("cart"), ""},
      {ref_to("cart", 83), "UnsupportedProtocol"},
      {ref_to("cart", 82), ""},
      {ref_to("absent"), "BackendNotFound"},
      {ref_to("deleted"), "BackendNotFound"},
      {ref_to("cart", 8080), "BackendNotFound"},
      {ref_to("cart", 53), "BackendNotFound"},
      {ref_to("cart", 81), "UnsupportedProtocol"},
      {ref_to("outside"), "InvalidKind"},
      {{{{"", "Secret"}, {"shop", "cart"}}, 80}, "InvalidKind"},
      {{{{"example.com", "Service"}, {"shop", "cart"}}, 80}, "InvalidKind"},
      {{{service_kind, {"bank", "pay"}}, 80}, "RefNotPermitted"},
      {{{service_kind, {"bank", "absent"}}, 80}, "RefNotPermitted"},
  };
  for (const auto& [ref, want] : cases) {
    const auto resolved = resolve_rules({{.matches = {prefix("/a")}, .backends = {ref}}});
    CHECK_EQUAL(reason_of(resolved), want);
    CHECK_EQUAL(rules::describe(resolved.lost_traffic).empty(), want.empty());
    CHECK_EQUAL(resolved.rules.at(0).backends.has_value(), want.empty());
    CAF_CHECK(resolved.rules.at(0).matches == std::vector{prefix("/a")});
  }
}

CAF_TEST(a grant must lie with the Service and name both ends) {
  const struct {
    const char* ns;
    reference_grant::source from;
    reference_grant::target to;
    bool want;
  } cases[] = {
      {"bank", {route_kind, "shop"}, {service_kind, ""}, true},
      {"bank", {route_kind, "shop"}, {service_kind, "pay"}, true},
      {"bank", {route_kind, "shop"}, {service_kind, "other"}, false},
      {"shop", {route_kind, "shop"}, {service_kind, ""}, false},
      {"bank", {route_kind, "other"}, {service_kind, ""}, false},
      {"bank", {{route_kind.group, "Gateway"}, "shop"}, {service_kind, ""}, false},
      {"bank", {{"example.com", "HTTPRoute"}, "shop"}, {service_kind, ""}, false},
      {"bank", {route_kind, "shop"}, {{"", "Secret"}, ""}, false},
  };
  for (const auto& [ns, from, to, want] : cases) {
    reference_grant grant;
    grant.meta.key = {ns, "grant"};
    grant.from = {from};
    grant.to = {to};
    auto found = known_services();
    found.grants = {share(grant)};
    const backend_ref ref{{service_kind, {"bank", "pay"}}, 80};
    CHECK_EQUAL(reason_of(resolve_rules({{.backends = {ref}}}, found)),
                std::string{want ? "" : "RefNotPermitted"});
  }
}

CAF_TEST(an unsupported field is named and costs only its own rule) {
  const route_rule good{.backends = {ref_to("cart")}};
  const struct {
    route_rule rule;
    const char* want;
    std::size_t matches_failing_closed;
  } cases[] = {
      {{{prefix("/a")}, good.backends, {}, 1000}, "spec.rules[1].timeouts", 1},
      {{{prefix("/a"), {.method = "GET"}}, good.backends}, "spec.rules[1].matches[1].method", 1},
      {{{{"/[ab]", match_type::regular_expression}}, good.backends},
       "spec.rules[1].matches[0].path.type",
       0},
      {{.backends = good.backends, .filters = {on_request({.removed = {"host"}})}},
       "spec.rules[1].filters",
       1},
  };
  for (const auto& [rule, want, matches_failing_closed] : cases) {
    const auto resolved = resolve_rules({good, rule});
    CHECK_CONTAINS(rules::describe(resolved.unsupported.at(0)), want);
    CAF_CHECK(resolved.rules.at(0).backends == backend_group{{{port_of("cart")}}});
    CAF_CHECK(!resolved.rules.at(1).backends);
    CHECK_EQUAL(resolved.rules.at(1).matches.size(), matches_failing_closed);
    CAF_CHECK(!resolved.is_wholly_unsupported());
    CAF_CHECK(resolve_rules({rule}).is_wholly_unsupported());
  }
}

CAF_TEST(a backend of weight 0 gets no traffic but is still checked) {
  const auto resolved = resolve_rules({{.backends = {ref_to("cart"), ref_to("absent", 80, 0)}},
                                       {.backends = {ref_to("cart", 80, 0)}}});
  CAF_CHECK(resolved.rules.at(0).backends == backend_group{{{port_of("cart")}}});
  CAF_CHECK(!resolved.rules.at(1).backends);
  CAF_CHECK(rules::describe(resolved.lost_traffic).empty());
  CHECK_EQUAL(reason_of(resolved), "BackendNotFound");
}

CAF_TEST(ready IPv4 endpoints are merged across slices on the ports of their pods) {
  const auto cart =
      service_with({"shop", "cart"}, {{"http", 80}, {"admin", 90}, {"dns", 80, "UDP"}});
  const auto ready = rules::report_on(cart, {slice_of({{"http", 8080}, {"dns", 53}},
                                                      {{"10.0.0.1"}, {"10.0.0.2", false}}),
                                             slice_of({{"http", 8080}}, {{"10.0.0.1"}}),
                                             slice_of({{"http", 9090}}, {{"10.0.0.3"}}),
                                             slice_of({{"http", 8080}}, {{"fd00::1"}}, false)})
                         .ready;
  CAF_CHECK(ready.at(80) == std::set<oci::backend>{{"10.0.0.1", 8080}, {"10.0.0.3", 9090}});
  CAF_CHECK(ready.at(90).empty());
}

CAF_TEST(the endpoints that are reported have the names of their pods) {
  const auto report = rules::report_on(
      service_with({"shop", "cart"}, {{"http", 80}}),
      {slice_of({{"http", 8080}},
                {{.address = "10.0.0.1", .pod_name = "new"},
                 {.address = "10.0.0.1", .is_terminating = true, .pod_name = "old"},
                 {.address = "10.0.0.2", .is_terminating = true, .pod_name = "leaving"},
                 {.address = "10.0.0.3", .is_ready = false, .pod_name = "unready"},
                 {.address = "10.0.0.4"}})});
  CHECK_EQUAL(report.pod_names, string_map{{"10.0.0.1", "new"}, {"10.0.0.2", "leaving"}});
}

CAF_TEST(a renamed port is unknown and not empty until its slices follow) {
  const auto cart = service_with({"shop", "cart"}, {{"web", 80}});
  CAF_CHECK(
      !rules::report_on(cart, {slice_of({{"http", 8080}}, {{"10.0.0.1"}})}).ready.contains(80));
  CAF_CHECK(rules::report_on(cart, {}).ready.contains(80));
}

CAF_TEST(node ports are on the usable nodes and with a local policy only beside a ready pod) {
  std::vector<shared<cluster_node>> nodes;
  for (const std::string name : {"busy", "idle", "unready", "excluded"}) {
    cluster_node node;
    node.meta.key.name = node.address = name;
    node.is_ready = name != "unready";
    node.is_excluded = name == "excluded";
    nodes.push_back(share(node));
  }
  auto cart = service_with({"shop", "cart"}, {{"http", 80}});
  const auto destinations = [&] {
    const auto report = rules::report_on(
        cart,
        {slice_of({{"http", 8080}}, {{"10.0.0.1", true, "busy"}, {"10.0.0.2", false, "idle"}})});
    return rules::destinations_of(port_of("cart"),
                                  {{{cart.meta.key, share(report)}}, rules::usable_nodes(nodes)});
  };
  CHECK_CONTAINS(destinations().value().why_none, "no nodePort");
  cart.ports[0].node_port = 30080;
  CAF_CHECK(destinations().value().backends
            == std::set<oci::backend>{{"busy", 30080}, {"idle", 30080}});
  cart.keeps_traffic_on_node = true;
  CAF_CHECK(destinations().value().backends == std::set<oci::backend>{{"busy", 30080}});
  nodes.clear();
  CAF_CHECK(!destinations());
}

CAF_TEST(a filter that OCI cannot carry out exactly is refused) {
  const route_rule cases[] = {
      {.filters = {on_request({.removed = {"x-forwarded-for"}})}},
      {.filters = {on_request({.removed = {"x_team"}})}},
      {.filters = {on_response({.set = {{"a", "$host"}}})}},
      {.filters = {on_request({.set = {{"a", "{host}"}}})}},
      {.filters = {on_request({.set = {{"a", "1\r\nb: 2"}}})}},
      {.filters = {on_request({.removed = {"A"}, .set = {{"a", "1"}}})}},
      {.filters = {on_response({.removed = {"a"}}), request_redirect{}}},
      {.filters = {request_redirect{.path = {{"/a?b"}}}}},
      {.filters = {request_redirect{.path = {{"/{path}"}}}}},
      {.matches = {{.query = {{"a", "b"}}}}, .filters = {request_redirect{}}},
  };
  for (const auto& rule : cases) {
    const auto resolved = resolve_rules({rule});
    CHECK_CONTAINS(rules::describe(resolved.unsupported.at(0)), "spec.rules[0].filters");
    CAF_CHECK(!resolved.rules.at(0).redirection);
  }
}

CAF_TEST(a pattern is reduced only if it tests the whole value or one end) {
  for (const auto& [pattern, want] :
       std::map<std::string, rules::plain_test>{{"abc", {match_type::exact, "abc"}},
                                                {"^a$", {match_type::exact, "a"}},
                                                {R"(a\$)", {match_type::exact, "a$"}},
                                                {R"(a\\)", {match_type::exact, R"(a\)"}},
                                                {"/a/.*", {match_type::starts_with, "/a/"}},
                                                {"^a", {match_type::starts_with, "a"}},
                                                {"^a.*$", {match_type::starts_with, "a"}},
                                                {".*", {match_type::starts_with, ""}},
                                                {R"(.*\.png)", {match_type::ends_with, ".png"}},
                                                {"a$", {match_type::ends_with, "a"}}})
    CAF_CHECK(rules::reduce(pattern) == want);
  for (const auto* pattern : {"a.b", "a*", "a|b", "(?i)a", R"(\d)", ".*a.*", "^.*a", "a.*$", "a.*b",
                              R"(a\.*)", "a.*?", R"(a\)", "a$b"})
    CAF_CHECK(!rules::reduce(pattern));
}

} // namespace resolve_suite
