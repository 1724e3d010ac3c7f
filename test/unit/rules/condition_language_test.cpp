#define CAF_SUITE condition_language

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/normalize.hpp"
#include "actors/rules/status/reasons.hpp"
#include "test/unit/support/builders.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/evaluator.hpp"

namespace condition_language_suite {

using namespace troupe;
using namespace troupe::testing;

CAF_TEST(each kind of match has its exact text) {
  const struct {
    const char* hostname;
    route_match match;
    std::size_t tests;
    const char* want;
  } cases[] = {
      {"", prefix("/"), 1, "all(http.request.url.path sw '/')"},
      {"", exact("/a"), 1, "all(http.request.url.path eq '/a')"},
      {"", exact("/http.request.url"), 1, "all(http.request.url.path eq '/http.request.url')"},
      {"", prefix("/a"), 2, "any(http.request.url.path eq '/a', http.request.url.path sw '/a/')"},
      {"a.io", prefix("/"), 2,
       "any(http.request.headers[(i 'host')] eq (i 'a.io'), "
       "http.request.headers[(i 'host')][0] sw (i 'a.io:'))"},
      {"*.a.io", exact("/"), 3,
       "all(any(http.request.headers[(i 'host')][0] ew (i '.a.io'), "
       "http.request.headers[(i 'host')][0] ew (i '.a.io:8080')), http.request.url.path eq '/')"},
      {"",
       {.headers = {{"env", "Test"}}, .query = {{"Q", "1"}}},
       2,
       "all(http.request.headers[(i 'env')] eq 'Test', http.request.url.query['Q'] eq '1')"},
  };
  for (const auto& [hostname, match, tests, want] : cases) {
    CHECK_EQUAL(print(rules::to_condition(hostname, 8080, match)), want);
    CHECK_EQUAL(cost(rules::to_condition(hostname, 8080, match)), tests);
    CHECK_EQUAL(oci::count_tests(want), tests);
  }
}

CAF_TEST(text that could end a string is refused wherever it stands) {
  for (const std::string text : {"a'b", "a\"b", "a\\", "a\nb", "a\x7f"}) {
    CHECK_CONTAINS(rules::describe(rules::why_oci_cannot_test(exact("/" + text))), "path.value");
    for (const auto& test : {value_match{text, "v"}, value_match{"n", text}}) {
      CHECK_CONTAINS(rules::describe(rules::why_oci_cannot_test({.headers = {test}})), "headers[");
      CHECK_CONTAINS(rules::describe(rules::why_oci_cannot_test({.query = {test}})),
                     "queryParams[");
    }
  }
  CAF_CHECK(!rules::why_oci_cannot_test({.headers = {{"accept", "text/html, any(é) {0}"}}}));
}

CAF_TEST(a regular expression on a value is refused) {
  const value_match test{"n", ".*", match_type::regular_expression};
  CHECK_CONTAINS(rules::describe(rules::why_oci_cannot_test({.headers = {test}})),
                 "RegularExpression");
  CHECK_CONTAINS(rules::describe(rules::why_oci_cannot_test({.query = {test}})),
                 "RegularExpression");
}

CAF_TEST(up to fifteen values fit groups of five nested once and each is tested) {
  auto match = prefix("/a");
  web_request request{"/a/b", {{"host", "a.io"}}};
  for (int count = 1; count <= 15; ++count) {
    const auto name = "n" + std::to_string(count);
    const bool is_header = count % 2 == 0;
    (is_header ? match.headers : match.query).push_back({name, "v"});
    CAF_CHECK(!rules::why_oci_cannot_test(match));
    CAF_CHECK(!holds(print(rules::to_condition("a.io", 80, match)), request));
    (is_header ? request.headers : request.query)[name] = "v";
    CAF_CHECK(holds(print(rules::to_condition("a.io", 80, match)), request));
    CAF_CHECK(holds(print(rules::to_condition("", 80, match)), request));
  }
  match.headers.push_back({"last", "v"});
  CHECK_CONTAINS(rules::describe(rules::why_oci_cannot_test(match)), "15");
}

CAF_TEST(a trailing slash counts only in an exact path) {
  CHECK_EQUAL(rules::normalized(prefix("/a/")).path, "/a");
  CHECK_EQUAL(rules::normalized(prefix("/")).path, "/");
  CHECK_EQUAL(rules::normalized(exact("/a/")).path, "/a/");
}

CAF_TEST(the first test of a name counts and only header names ignore case) {
  const auto match = rules::normalized(
      {.headers = {{"Env", "a"}, {"ENV", "b"}}, .query = {{"q", "a"}, {"Q", "b"}, {"q", "c"}}});
  CAF_CHECK(match.headers == std::vector<value_match>{{"env", "a"}});
  CAF_CHECK(match.query == std::vector<value_match>{{"q", "a"}, {"Q", "b"}});
}

} // namespace condition_language_suite
