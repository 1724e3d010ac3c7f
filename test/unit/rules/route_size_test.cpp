#define CAF_SUITE route_size

#include "actors/rules/core/regex.hpp"
#include "actors/rules/status/reasons.hpp"
#include "actors/rules/table/proxy_table.hpp"
#include "test/support/filters.hpp"
#include "test/unit/support/with_proxy.hpp"

namespace route_size_suite {

using namespace troupe;
using namespace troupe::testing;
using namespace troupe::testing::written;

namespace {

route_match by_pattern(const std::string& pattern) {
  return {pattern, match_type::regular_expression};
}

/// OCI can test it.
route_match by_header(std::size_t bytes) {
  return {.headers = {{"a", std::string(bytes, 'a')}}};
}

/// Each copy of the match gets a path of its own.
route_rule with_copies(int count, const route_match& match) {
  route_rule rule{{}, {ref_to("cart")}};
  for (int index = 0; index < count; ++index)
    rule.matches.emplace_back(match).path += std::to_string(1000 + index);
  return rule;
}

rules::lowered_route lowered_for(std::size_t hostnames, std::vector<route_rule> written) {
  http_route subject;
  subject.meta = named("route");
  subject.hostnames.assign(hostnames, "a.io");
  subject.rules = std::move(written);
  const auto resolved = rules::resolve(subject, {});
  return rules::lower_to_proxy(resolved, rules::lower_to_oci(resolved));
}

std::vector<proxy_entry> entries_for(const std::vector<route_report>& routes) {
  return rules::table_for({serving(routes, intent_of("edge", {http_listener("http")}))},
                          {.sources = {"10.0.20.0/24"}, .marks = {{"mark", 80}}})
      .ports.at(80)
      .entries;
}

} // namespace

CAF_TEST(an entry has its pattern as written and its rule has the automaton) {
  auto match = by_pattern("/a[0-9]");
  match.headers = {{"b", "b+", match_type::regular_expression}};
  match.query = {{"c", "c+", match_type::regular_expression}};
  const route_rule closed{{match, by_pattern(R"(/(a)\1)")}, {ref_to("cart")}};
  const auto entries = entries_for({route_of("both", {forwarding(match), closed})});
  CAF_REQUIRE_EQUAL(entries.size(), 2U);
  for (const auto& entry : entries) {
    CAF_CHECK(entry.match == match);
    CHECK_EQUAL(keys_of(entry.rule->automata), strings{"/a[0-9]", "b+", "c+"});
    CAF_CHECK(entry.rule->automata.at("b+") == rules::automaton_of("b+"));
  }
  CAF_CHECK(entries[1].rule->backends.empty());
  CAF_CHECK(entries[0].rule->automata.at("b+").get() == entries[1].rule->automata.at("b+").get());
}

CAF_TEST(a route at the limits is accepted) {
  const auto uuid = by_pattern("/orders/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/");
  CAF_CHECK(lowered_for(16, {with_copies(128, uuid)}).unsupported.empty());
  CAF_CHECK(lowered_for(4, {with_copies(128, by_header(2042))}).unsupported.empty());
}

CAF_TEST(past a limit every rule is refused with the figure) {
  const auto large_filter = filtered(on_request({.set = {{"a", std::string(11'999, 'a')}}}));
  auto large_backends = forwarding({});
  large_backends.backends[0].filters = large_filter.filters;
  large_backends.backends.resize(22, large_backends.backends[0]);
  const struct {
    std::size_t hostnames;
    route_rule rule;
    const char *figure, *limit;
  } cases[] = {
      {0, with_copies(128, by_header(2042)), "262145 bytes of text in its matches and", "262144"},
      {0, large_backends, "264002 bytes of text in its matches and filters", "262144"},
      {16, with_copies(64, by_header(1018)), "1048592 bytes of text in its matches,", "1048576"},
      {0, with_copies(129, by_pattern("/[a-z]")), "129 different regular expressions", "128"},
      {0, with_copies(20, by_pattern("/a{2000}")), "cells in the automata", "131072"},
      {0, with_copies(20, by_pattern("/(a?){8000}")), "steps of work", "32000000"},
  };
  for (const auto& [hostnames, rule, figure, limit] : cases) {
    const auto lowered = lowered_for(hostnames, {forwarding({}), rule});
    CAF_REQUIRE(lowered.is_wholly_unsupported());
    CHECK_CONTAINS(rules::describe(lowered.unsupported.front()), figure);
    CHECK_CONTAINS(rules::describe(lowered.unsupported.front()), std::string{"limit is "} + limit);
    for (const auto& each : lowered.rules)
      CAF_CHECK(each.proxied->backends.empty() && each.proxied->filters.empty());
  }
}

CAF_TEST(the proxy holds no more of a refused route than the limits allow) {
  const std::pair<route_rule, std::size_t> cases[] = {
      {with_copies(127, by_header(3000)), 87},
      {with_copies(127, by_header(300'000)), 0},
      {with_copies(200, by_pattern("/[a-z]")), 128},
      {with_copies(20, by_pattern("/a{2000}")), 9},
  };
  for (const auto& [rule, kept] : cases) {
    const auto entries = entries_for({route_of("large", {rule, forwarding(prefix("/admin"))})});
    CHECK_EQUAL(entries.size(), kept + 1);
    for (const auto& entry : entries)
      CAF_CHECK(entry.rule->backends.empty()
                && (entry.match.path_type != match_type::regular_expression
                    || entry.rule->automata.contains(entry.match.path)));
  }
}

CAF_TEST_FIXTURE_SCOPE(route_size_tests, with_proxy)

CAF_TEST(a route that is too large fails closed and leaves its neighbour alone) {
  const std::vector routes{
      route_of("large", {forwarding(prefix("/admin")), with_copies(1, by_header(300'000))}),
      route_of("small", {forwarding(prefix("/"), "pay")})};
  serve(routes);
  CHECK_EQUAL(set_for("/admin"), default_set);
  const auto entries = entries_for(routes);
  CAF_REQUIRE_EQUAL(entries.size(), 2U);
  CAF_CHECK(entries[0].match == prefix("/admin") && entries[0].rule->backends.empty());
  CAF_CHECK(entries[1].match == prefix("/") && entries[1].rule->backends.size() == 1);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace route_size_suite
