#define CAF_SUITE probe
#include "test/unit/support/checks.hpp"

#include "adapters/probe/http2.hpp"
#include "adapters/probe/marks.hpp"
#include "adapters/probe/quoting.hpp"
#include "adapters/probe/security_group.hpp"

namespace probe_suite {

using namespace troupe;
using namespace troupe::probe;
using namespace std::string_literals;

CAF_TEST(a quoted error keeps only known words and short numbers) {
  const struct {
    const char *message, *want;
  } cases[] = {
      {"a policy holds at most 200 conditions, not 240",
       "a policy holds at most 200 conditions, not 240"},
      {"[0] cannot go with a negated matcher.", "[0] cannot go with a negated matcher."},
      {"Invalid subnet ocid1.subnet.oc1.iad.aaaa", "Invalid subnet _"},
      {"backend 10.0.1.7:8080 or [2001:db8::1] failed", "backend _ or _ failed"},
      {"quota in compartment payments exceeded by ann@example.com",
       "quota in compartment _ exceeded by _"},
      {"certificate \"shop\" is invalid", "certificate _ is invalid"},
      {"server.network: cannot connect", "_ cannot connect"},
      {"tag private-network or private/network", "tag _ or _"},
      {"request 7F3A9C/11B2\nnumber 123456789012", "request _ number _"},
      {"compartment \xe6\x9c\xac\xe7\x95\xaa \x1b[2J", "compartment _"},
  };
  for (const auto& [message, want] : cases)
    CAF_CHECK_EQUAL(without_identifiers({.message = message}), "\""s + want + "\"");
}

CAF_TEST(a quoted error keeps its code but not its request id) {
  CAF_CHECK_EQUAL(without_identifiers({fault::rejected, "too many", "LimitExceeded", "abc"}),
                  "\"LimitExceeded: too many\"");
  CAF_CHECK_EQUAL(without_identifiers({fault::rejected, "too many", "ocid1.x"}), "\"too many\"");
}

CAF_TEST(a thing belongs to a run only if its name and its tag agree) {
  CAF_CHECK(is_marked("troupe-probe-1", run{"troupe-probe-1"}.tags()));
  CAF_CHECK(!is_marked("troupe-probe-1", {}));
  CAF_CHECK(!is_marked("troupe-probe-2", run{"troupe-probe-1"}.tags()));
  CAF_CHECK(!is_marked("shop", run{"shop"}.tags()));
}

CAF_TEST(an http2 response is read from whole frames of its own stream) {
  const auto settings = "\0\0\0\4\0\0\0\0\0"s;
  const auto headers = "\0\0\1\1\4\0\0\0\1\x88"s;
  const auto padded_data = "\0\0\5\0\x08\0\0\0\1\2ab\0\0"s;
  const auto last_data = "\0\0\1\0\1\0\0\0\1"s + "c";
  const auto whole = settings + headers + padded_data + last_data;
  for (std::size_t size = 0; size < whole.size(); ++size)
    CAF_CHECK(!decode_http2_response(whole.substr(0, size)).is_complete);
  const auto read = decode_http2_response(whole);
  CAF_CHECK(read.is_complete);
  CAF_CHECK_EQUAL(read.body, "abc");
}

CAF_TEST(trailers or a reset end an http2 response) {
  CAF_CHECK(decode_http2_response("\0\0\0\1\5\0\0\0\1"s).is_complete);
  CAF_CHECK(decode_http2_response("\0\0\4\3\0\0\0\0\1\0\0\0\2"s).is_complete);
}

CAF_TEST(the security group admits only the source ranges and reaches only the echo servers) {
  const oci::backend server{"10.0.0.1", 8080};
  gateway_settings settings;
  settings.traffic.source_ranges = {{"192.0.2.0/24"}};
  const auto needed = flows_needed(settings, {server, server, server, server, server}, "own");
  CAF_REQUIRE_EQUAL(needed.size(), 1U);
  for (const auto& each : needed.at("own"))
    CAF_CHECK_EQUAL(each.peer, each.is_egress ? "10.0.0.1/32" : "192.0.2.0/24");
}

} // namespace probe_suite
