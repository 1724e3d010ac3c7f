#define CAF_SUITE spellings

#include "actors/rules/core/path_reading.hpp"
#include "actors/rules/table/bypasses.hpp"
#include "test/haproxy/support/rig.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/property.hpp"

namespace spellings_suite {

// Other ways to spell a request's path, its Host and its headers.

using namespace troupe;
using namespace troupe::testing;

namespace {

proxy_entry closed(const route_match& match, std::string hostname = "") {
  return {std::move(hostname), match, proxy_rule{}, rules::for_resolved_paths(match)};
}

proxy_entry wary(const std::string& prefix) {
  return {.match = {prefix}, .rule = labelled(prefix), .could_bypass = true};
}

proxy_entry rewriting(const std::string& prefix, const std::string& replacement) {
  return under(prefix, rule_with({url_rewrite{.path = {{replacement, true}}}}));
}

struct spelling_rig : rig {
  void check_statuses(int status, const strings& targets) const {
    for (const auto& target : targets)
      CHECK_EQUAL(target + " " + std::to_string(send({target}).status),
                  target + " " + std::to_string(status));
  }
};

std::string any_path_under(std::string path) {
  for (int count = below(9); count > 0; --count)
    path += one_of({"/", "/", "/", "/", "/", "/", "/", "//", "%2f", "\\"})
            + one_of({"a", "a", "x", "x", "x", "..", "..", ".", "%61", "%2E.", "..;", "a;v", "a#",
                      "%", "%00", "..a", "\xc3\xa9"});
  return path;
}

const spelling_rig* running = nullptr;

void haproxy_reads_paths_as_explain_does() {
  const auto rewritten = any_path_under("/public/");
  demand(running->send({rewritten}).status == (rules::leaves_prefix(rewritten, 7) ? 400 : 200),
         rewritten);
  const auto path = any_path_under("/app/x");
  const auto reading = rules::read_path(path);
  const bool is_refused = reading.is_unsafe || (reading.resolved + "/").starts_with("/app/a/");
  demand(running->send({path}).status == (is_refused ? 400 : 200), path);
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(spellings_tests, spelling_rig)

CAF_TEST(no spelling gets past a closed rule and all others are passed on as sent) {
  auto posts = closed({.path = "/app/posts", .method = "POST"});
  auto for_admins = wary("/app/admin");
  for_admins.match.headers = {{"token", "yes"}};
  auto styles = wary(".css");
  styles.match.path_type = match_type::ends_with;
  serve({styles, for_admins, closed({"/app/admin"}), posts,
         closed({"/app/caf%C3%A9/", match_type::exact}),
         closed({"^/app/[0-9]+$", match_type::regular_expression}), closed({"/app/b"}, "b.test"),
         wary("/app"), under("/", labelled("rest"))});
  check_statuses(500, {"/app/admin", "/app/admin//x"});
  check_statuses(400, {"/app//admin", "/app/%61dmin/x", "/app/./admin", "/app/x/../admin",
                       "/app/x/%2e%2e/admin", "/app/admin;v", "/app/admin#x", "/app/\\admin",
                       "/app/%/..;/admin", "/app/caf%c3%a9/", "/app/%37", "/app/;%2Fx/admin",
                       "/app/admin/secret;.css", "/app/caf%c3%a9/."});
  for (const auto* target :
       {"/app//x", "/app/a%20b", "/app/x/../y", "/app//administrator", "/app//posts", "/app//b",
        "/app/%37/", "/app/admin/a%20b.css", "/x/../app/admin"})
    CHECK_EQUAL(send({target}).echoed_target(), target);
  CHECK_EQUAL(send({.target = "/app//posts", .method = "POST"}).status, 400);
  CHECK_EQUAL(send({.target = "/app//b", .host = "b.test"}).status, 400);
  CHECK_EQUAL(send({"/app/admin/a%20b", {"Token: yes"}}).status, 200);
}

CAF_TEST(no spelling leaves a rewritten prefix) {
  serve({rewriting("/public", "/static"), rewriting("/", "/root")});
  check_statuses(400, {"/public/../secret", "/public/%2e%2e/secret", "/public/..%2fsecret",
                       "/public/a/../../public/b", "/public/..", "/../x"});
  CHECK_EQUAL(send({"/public/a/../b"}).echoed_target(), "/static/a/../b");
  CHECK_EQUAL(send({"/public//a..b?c=../d"}).echoed_target(), "/static//a..b?c=../d");
}

CAF_TEST(HAProxy reads paths as explain does) {
  serve({rewriting("/public", "/static"), closed({"/app/a"}), wary("/app")});
  running = this;
  CHECK_EQUAL(counterexample(400, haproxy_reads_paths_as_explain_does), "");
}

CAF_TEST(bytes beyond ASCII pass in a path or a query but not in the name of a header) {
  serve({under("/", labelled("all"))});
  CHECK_EQUAL(send({"/caf\xc3\xa9?q=\xff"}).echoed_target(), "/caf\xc3\xa9?q=\xff");
  for (const auto* line : {"Transfer-Encoding : chunked", "X-\xc3\xa9: 1", "A,B: 1", "A\vB: 1"})
    CHECK_EQUAL(send({.headers = {line}}).status, 400);
}

CAF_TEST(a Host loses its final dot unless a listener of its port has rules for one host) {
  const std::vector<proxy_entry> entries{{"a.test", {}, labelled("exact")},
                                         {"*.test", {}, labelled("wild")}};
  set_table("strict", {{80, {.entries = entries, .heeds_final_dot = true}}});
  serve(entries);
  CHECK_EQUAL(send({.host = "A.test.:8080"}).header("rule"), "exact");
  CHECK_EQUAL(send({.host = "b.test."}).header("rule"), "wild");
  CHECK_EQUAL(send({.host = "a.test.."}).status, 404);
  CHECK_EQUAL(send({.host = "a.test.", .mark = mark_of("strict", 80)}).status, 404);
}

CAF_TEST(of a forwarded header only the value that OCI added counts) {
  serve({{"",
          {.headers = {{"x-forwarded-for", "^10\\.", match_type::regular_expression}}},
          labelled("office")}});
  CHECK_EQUAL(send({.headers = {"X-Forwarded-For: 10.0.0.1, 192.0.2.1"}}).status, 404);
  CHECK_EQUAL(send({.headers = {"X-Forwarded-For: 10.0.0.1", "X-Forwarded-For: 192.0.2.1"}}).status,
              404);
  CHECK_EQUAL(send({.headers = {"X-Forwarded-For: 192.0.2.1, 10.0.0.1"}}).status, 200);
}

CAF_TEST(the ports from which requests come with no mark are noted) {
  serve({under("/", labelled("all"))});
  send({.headers = {"X-Forwarded-Port: 80"}});
  send({.headers = {"X-Forwarded-Port: 443"}, .mark = ""});
  CAF_CHECK(engine->unmarked_ports() == std::set{443});
}

CAF_TEST(a reload does not forget a port with no mark) {
  serve({under("/", labelled("all"))});
  send({.headers = {"X-Forwarded-Port: 443"}, .mark = ""});
  CHECK_EQUAL(force_reload(), "");
  CAF_CHECK(engine->unmarked_ports() == std::set{443});
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace spellings_suite
