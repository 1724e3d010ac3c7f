#define CAF_SUITE sessions

#include "test/haproxy/support/rig.hpp"
#include "test/unit/support/checks.hpp"

namespace sessions_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using counts = std::map<std::string, int>;

proxy_rule keeping(session_persistence session) {
  auto rule = rule_with({});
  rule.session = std::move(session);
  return rule;
}

call with_cookie_of(const response& answer) {
  const auto cookie = answer.header("set-cookie");
  return {"/", {"Cookie: other=1; " + cookie.substr(0, cookie.find(';'))}};
}

struct session_rig : rig {
  session_rig() { set_endpoints("a", {a.port(), b.port()}); }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(sessions_tests, session_rig)

CAF_TEST(a cookie keeps a client with its pod until that goes) {
  serve({under("/", rule_with({}))});
  const auto reloads_before = reloads();
  serve(
      {under("/plain", rule_with({})), under("/", keeping({.name = "Cart", .cookie_path = "/x"}))});
  const auto first = send({});
  CAF_CHECK(first.header("set-cookie").starts_with("Cart=")
            && first.header("set-cookie").ends_with("; Path=/x; HttpOnly"));
  auto again = with_cookie_of(first);
  CAF_CHECK((tally(again, 10) == counts{{first.header("server"), 10}}));
  CHECK_EQUAL(send(again).header("set-cookie"), "");
  CHECK_EQUAL(tally({"/plain", again.headers}, 10).size(), 2U);
  CHECK_EQUAL(tally({"/", {"Cookie: Cart=0123456789abcdef.9999999999999-%.1"}}, 10).size(), 2U);

  set_endpoints("a", {first.header("server") == "a" ? b.port() : a.port()});
  CHECK_EQUAL(load(), "");
  const auto moved = send(again);
  CAF_CHECK(moved.status == 200 && moved.header("server") != first.header("server"));
  CHECK_CONTAINS(moved.header("set-cookie"), "Cart=");
  CHECK_EQUAL(reloads(), reloads_before);
}

CAF_TEST(a header does the same) {
  serve({under("/", keeping({true, "X-Session"}))});
  const auto first = send({"/", {"Respond: X-Session: theirs"}});
  CHECK_EQUAL(first.header("set-cookie"), "");
  CAF_CHECK((tally({"/", {"X-Session: " + first.header("x-session")}}, 10)
             == counts{{first.header("server"), 10}}));
}

CAF_TEST(a session ends at its absolute timeout) {
  serve({under("/permanent", keeping({false, "s", "/", 90'500, true})),
         under("/", keeping({false, "s", "/", 300}))});
  CHECK_CONTAINS(send({"/permanent"}).header("set-cookie"), "; Max-Age=91");
  const auto first = send({});
  CAF_CHECK(first.header("set-cookie").ends_with("HttpOnly"));
  std::this_thread::sleep_for(350ms);
  CHECK_EQUAL(tally(with_cookie_of(first), 10).size(), 2U);
}

CAF_TEST(the weights choose the backend and the session its pod) {
  echo_server c{"c"};
  echo_server d{"d"};
  set_endpoints("other", {c.port(), d.port()});
  auto rule = keeping({.name = "s"});
  rule.backends.push_back(to_service("other"));
  serve({under("/", rule)});
  const auto first = send({});
  const auto second = send(with_cookie_of(first));
  CAF_CHECK((tally(with_cookie_of(second), 20)
             == counts{{first.header("server"), 10}, {second.header("server"), 10}}));
}

CAF_TEST(the cookie of an HTTPS listener is Secure and holds with retries) {
  auto rule = keeping({.name = "s"});
  rule.retry = retry_policy{};
  set_table("lb", {{80, {.is_secure = true, .entries = {under("/", rule)}}}});
  CHECK_EQUAL(load(), "");
  const auto first = send({});
  CAF_CHECK(first.header("set-cookie").ends_with("; Secure"));
  CAF_CHECK((tally(with_cookie_of(first), 10) == counts{{first.header("server"), 10}}));
}

CAF_TEST(text that could end the cookie closes the rule) {
  serve({under("/name", keeping({.name = "a=b"})),
         under("/header", keeping({true, "Content-Length"})),
         under("/", keeping({.name = "s", .cookie_path = "/; Domain=test"}))});
  for (const auto* path : {"/name", "/header", "/"})
    CHECK_EQUAL(send({path}).status, 500);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace sessions_suite
