#define CAF_SUITE routing_condition

#include "actors/rules/core/routing_condition.hpp"
#include "test/unit/support/checks.hpp"

namespace routing_condition_suite {

using namespace troupe;
using namespace troupe::rules;
using namespace troupe::testing;

namespace {

using part = condition_test::part;

routing_condition path_under(std::string prefix) {
  return single({.test = {match_type::starts_with, std::move(prefix)}});
}

routing_condition tier_is(std::string value, part subject = part::header) {
  return single({subject, "tier", {match_type::exact, std::move(value)}});
}

} // namespace

CAF_TEST(a group prints its operands and costs one for each test) {
  const auto condition = all_of({any_of({path_under("/a"), path_under("/b")}), tier_is("gold")});
  CHECK_EQUAL(print(condition),
              "all(any(http.request.url.path sw '/a', http.request.url.path sw '/b'), "
              "http.request.headers[(i 'tier')] eq 'gold')");
  CAF_CHECK_EQUAL(cost(condition), 3U);
}

CAF_TEST(a condition fits with five operands in a group and two levels of groups) {
  const auto test = path_under("/");
  CAF_CHECK(fits(all_of({any_of(std::vector(5, test))})));
  CAF_CHECK(!fits(all_of({any_of(std::vector(6, test))})));
  CAF_CHECK(!fits(all_of({any_of({all_of({test})})})));
}

CAF_TEST(a request is judged as OCI judges it) {
  const http_request request{.path = "/a/b", .headers = {{"tier", "free"}, {"tier", "gold"}}};
  auto absent = single({part::query_parameter, "q", {match_type::exact, "1"}});
  absent.test.is_negated = true;
  auto shouted = tier_is("GOLD");
  shouted.test.ignores_case = true;
  const struct {
    routing_condition condition;
    bool want;
  } cases[] = {
      {tier_is("gold"), true},
      {tier_is("gold", part::first_header_value), false},
      {tier_is("GOLD"), false},
      {shouted, true},
      {absent, true},
      {any_of({path_under("/x"), path_under("/a")}), true},
      {all_of({path_under("/x"), path_under("/a")}), false},
  };
  for (const auto& [condition, want] : cases)
    CAF_CHECK_EQUAL(evaluate(condition, request), want);
}

} // namespace routing_condition_suite
