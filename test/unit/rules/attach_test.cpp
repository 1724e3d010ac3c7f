#define CAF_SUITE attach
#include "test/unit/support/checks.hpp"

#include "actors/common/gateway_options.hpp"
#include "actors/rules/resolve/attach.hpp"
#include "test/unit/support/builders.hpp"

namespace attach_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using from = namespace_filter::choice;

struct candidate {
  std::string ns = "shop";
  string_map labels;
  strings hostnames;
};

/// The names of the listeners that take the route, or else the reason that none does.
strings verdict(const candidate& route, const parent_ref& parent,
                const std::vector<listener>& listeners) {
  const auto attached =
      rules::attach({{http_route::type.name, {route.ns, "cart"}}, route.labels, route.hostnames},
                    parent, {"shop", "edge"}, listeners);
  strings found;
  for (const auto* listener : attached.listeners)
    found.push_back(listener->name);
  if (attached.rejected)
    found.push_back(attached.rejected->reason);
  return found;
}

strings verdict(const candidate& route, const listener& listener) {
  return verdict(route, {.key = {"shop", "edge"}}, {listener});
}

} // namespace

CAF_TEST(sectionName and port must both match) {
  const std::vector listeners{http_listener("a", 80, "a.io"), http_listener("b", 80, "b.io"),
                              http_listener("c", 8080)};
  const struct {
    const char* section;
    std::optional<int> port;
    strings want;
  } cases[] = {
      {"", {}, {"a", "b", "c"}},
      {"b", {}, {"b"}},
      {"", 80, {"a", "b"}},
      {"c", 8080, {"c"}},
      {"c", 80, {"NoMatchingParent"}},
      {"d", {}, {"NoMatchingParent"}},
      {"", 81, {"NoMatchingParent"}},
  };
  for (const auto& [section, port, want] : cases)
    CHECK_EQUAL(
        verdict({}, {.key = {"", "edge"}, .section_name = section, .port = port}, listeners), want);
}

CAF_TEST(allowedRoutes chooses the namespaces) {
  const struct {
    from allowed;
    const char *ns, *want;
  } cases[] = {
      {from::same, "shop", "http"},
      {from::same, "other", "NotAllowedByListeners"},
      {from::all, "other", "http"},
      {from::selected, "other", "http"},
      {from::none, "shop", "NotAllowedByListeners"},
  };
  for (const auto& [allowed, ns, want] : cases) {
    auto listener = http_listener("http");
    listener.routes_from = {allowed};
    CHECK_EQUAL(verdict({ns}, listener), strings{want});
  }
}

CAF_TEST(a selector needs all its requirements even in the namespace of the Gateway) {
  using op = label_requirement::test;
  const struct {
    std::vector<label_requirement> selector;
    bool want;
  } cases[] = {
      {{{"team", op::in, {"red", "blue"}}}, true},
      {{{"team", op::in, {"blue"}}}, false},
      {{{"tier", op::in, {""}}}, false},
      {{{"team", op::not_in, {"red"}}}, false},
      {{{"tier", op::not_in, {"red"}}}, true},
      {{{"team", op::exists}}, true},
      {{{"team", op::does_not_exist}}, false},
      {{{"tier", op::does_not_exist}}, true},
      {{{"team", op::exists}, {"tier", op::exists}}, false},
      {{{"team", op::invalid}}, false},
  };
  for (const auto& [selector, want] : cases) {
    auto listener = http_listener("http");
    listener.routes_from = {from::selected, selector};
    CHECK_EQUAL(verdict({"shop", {{"team", "red"}}}, listener),
                strings{want ? "http" : "NotAllowedByListeners"});
  }
}

CAF_TEST(a listener takes only the kinds that it allows and can carry) {
  const std::string group{gateway_group};
  auto listener = http_listener("http");
  listener.route_kinds = {{group, "GRPCRoute"}, {"example.com", "HTTPRoute"}};
  CHECK_EQUAL(verdict({}, listener), strings{"NotAllowedByListeners"});
  listener.route_kinds.push_back({group, "HTTPRoute"});
  CHECK_EQUAL(verdict({}, listener), strings{"http"});
  listener.protocol = "UDP";
  CHECK_EQUAL(verdict({}, listener), strings{"NotAllowedByListeners"});
  CHECK_EQUAL(rules::check_protocol(listener).value().reason, "UnsupportedProtocol");
}

CAF_TEST(hostnames must meet) {
  const auto listener = http_listener("http", 80, "*.example.com");
  CHECK_EQUAL(verdict({.hostnames = {"a.example.com"}}, listener), strings{"http"});
  CHECK_EQUAL(verdict({.hostnames = {"example.com"}}, listener),
              strings{"NoMatchingListenerHostname"});
}

CAF_TEST(the class decides whose Gateway it is and the record only when the class is gone) {
  const gateway_options options{.controller_name = "ours",
                                .naming = rules::names{},
                                .other_controllers = {{"network", balancer::network}}};
  gateway subject;
  CAF_CHECK(!options.controller_of(subject, nullptr));
  subject.record = load_balancer_record{"ours"};
  CAF_CHECK(options.controller_of(subject, nullptr) == "ours");
  gateway_class its_class;
  its_class.controller_name = "theirs";
  CAF_CHECK(!options.controller_of(subject, &its_class));
  its_class.controller_name = "network";
  CAF_CHECK(options.controller_of(subject, &its_class) == "network");
}

} // namespace attach_suite
