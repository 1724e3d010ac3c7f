#define CAF_SUITE hostnames

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/observed/names.hpp"
#include "test/unit/support/checks.hpp"

namespace hostnames_suite {

using namespace troupe::rules;
using namespace troupe::testing;

CAF_TEST(a wildcard covers deeper names but not its own domain) {
  const struct {
    const char *wide, *narrow;
    bool want;
  } cases[] = {
      {"*.example.com", "a.b.example.com", true},
      {"*.example.com", "*.b.example.com", true},
      {"*.example.com", "example.com", false},
      {"*.example.com", "badexample.com", false},
      {"*.example.com", "", false},
      {"a.example.com", "*.example.com", false},
      {"", "example.com", true},
  };
  for (const auto& [wide, narrow, want] : cases)
    CAF_CHECK_EQUAL(covers(wide, narrow), want);
}

CAF_TEST(a route is served where its hostnames meet those of the listener) {
  const struct {
    const char* listener;
    strings route;
    /// Each with the route's own that it ranks by.
    std::map<std::string, std::string> want;
  } cases[] = {
      {"", {}, {{"", ""}}},
      {"a.x.io", {}, {{"a.x.io", ""}}},
      {"a.x.io", {"*.io", "a.x.io", "*.x.io"}, {{"a.x.io", "a.x.io"}}},
      {"*.x.io", {"a.x.io", "a.x.net"}, {{"a.x.io", "a.x.io"}}},
      {"*.x.io", {"*.io"}, {{"*.x.io", "*.io"}}},
      {"*.x.io", {"x.io"}, {}},
  };
  for (const auto& [listener, route, want] : cases)
    CAF_CHECK_EQUAL(intersect(listener, route), want);
}

CAF_TEST(an exact name is more specific than any wildcard) {
  CAF_CHECK(specificity("a.io") > specificity("*.much.longer.example.com"));
  CAF_CHECK(specificity("*.b.example.com") > specificity("*.example.com"));
  CAF_CHECK(specificity("*.io") > specificity(""));
}

} // namespace hostnames_suite
