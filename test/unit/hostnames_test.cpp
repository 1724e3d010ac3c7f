#define CAF_SUITE hostnames
#include "test/support/testing.hpp"

#include "actors/rules/hostnames.hpp"

using namespace troupe::rules;

CAF_TEST(a wildcard covers deeper names but not its own domain) {
  const struct {
    const char *wide, *narrow;
    bool want;
  } cases[] = {
      {"*.example.com", "a.b.example.com", true},
      {"*.example.com", "example.com", false},
      {"*.example.com", "badexample.com", false},
      {"", "example.com", true},
  };
  for (const auto& [wide, narrow, want] : cases)
    CAF_CHECK_EQUAL(covers(wide, narrow), want);
}
