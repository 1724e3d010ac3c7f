#define CAF_SUITE mirrors

#include "test/haproxy/support/rig.hpp"
#include "test/support/filters.hpp"
#include "test/unit/support/checks.hpp"
#include <list>

namespace mirrors_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

proxy_mirror mirror_to(const std::string& service, fraction share = {}) {
  return {to_service(service).destination.value(), share};
}

proxy_rule mirrored(std::vector<proxy_mirror> mirrors, filter_list filters = {}) {
  auto rule = rule_with(std::move(filters));
  rule.mirrors = std::move(mirrors);
  return rule;
}

call posting(std::size_t size, const std::string& target = "/") {
  return {.target = target, .method = "POST", .body = std::string(size - 1, 'x') + "\n"};
}

/// The latest, once the server has had that many.
std::string await_copy(echo_server& server, std::size_t count) {
  eventually([&] { return server.requests().size() >= count; });
  const auto all = server.requests();
  return all.size() == count ? all.back() : fmt::format("{} requests", all.size());
}

/// The echo has the whole body, which a client must read while it writes.
int status_of_upload(const rig& proxy, call request) {
  request.headers.emplace_back("Size: 1");
  return proxy.send(request).status;
}

struct mirror_rig : rig {
  ~mirror_rig() { CAF_CHECK(has_freed_streams()); }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(mirrors_tests, mirror_rig)

CAF_TEST(each mirror gets the request as the rule changes it) {
  echo_server c{"c"};
  set_endpoints("c", {c.port()});
  auto rule = mirrored({mirror_to("b"), mirror_to("c")}, {on_request({.added = {{"Once", "1"}}}),
                                                          url_rewrite{"new.test", {{"/new"}}}});
  rule.backends[0].filters = {on_request({.added = {{"Once", "backend"}}})};
  serve({under("/", rule)});
  const auto answer = send({.target = "/old?q=1", .method = "PATCH", .body = "order\n"});
  CHECK_EQUAL(answer.header("server") + answer.echoed("once"), "a1|backend");
  for (auto* server : {&b, &c}) {
    const auto copy = await_copy(*server, 1);
    CAF_CHECK(copy.starts_with("PATCH /new?q=1 ") && copy.ends_with("\r\n\r\norder\n"));
    CHECK_EQUAL(header_in(copy, "host") + header_in(copy, "once")
                    + header_in(copy, "x-troupe-listener"),
                "new.test1");
    CHECK_EQUAL(header_in(copy, "x-request-id"), answer.echoed("x-request-id"));
  }
  CHECK_EQUAL(send({"/get"}).status, 200);
  CHECK_CONTAINS(await_copy(b, 2), "GET /new ");
  CHECK_EQUAL(seen->record_of("/get").endpoint.port, a.port());
  CHECK_EQUAL(a.requests().size(), 2U);
  CHECK_EQUAL(seen->record_count(), 2U);
}

CAF_TEST(a body is copied whole or not at all) {
  serve({under("/", mirrored({mirror_to("b")}))});
  CHECK_EQUAL(status_of_upload(*this, posting(proxy_mirror::largest_body + 1)), 200);
  const auto chunked = [&](const std::string& body, const std::string& end) {
    return call{"/", {"Transfer-Encoding: chunked", "Size: 1"}, "shop.test", "POST"}.text()
           + fmt::format("1\r\ny\r\n{:x}\r\n{}\r\n{}", body.size(), body, end);
  };
  CHECK_EQUAL((connection{port, true}
                   .exchange(chunked(posting(proxy_mirror::largest_body).body, "0\r\n\r\n"))
                   .status),
              200);
  // These hold more between them than there is room for, unless each gives its room back.
  for (int count = 0; count < 100; ++count)
    connection{port, true}.send(chunked(posting(200'000).body, ""));
  std::this_thread::sleep_for(500ms);

  const auto largest = posting(proxy_mirror::largest_body);
  CHECK_EQUAL(status_of_upload(*this, largest), 200);
  CAF_CHECK(await_copy(b, 1).ends_with("\r\n\r\n" + largest.body));
  CHECK_EQUAL((connection{port, true}.exchange(chunked("es\n", "0\r\n\r\n")).status), 200);
  CAF_CHECK(await_copy(b, 2).ends_with("\r\n\r\nyes\n"));
}

CAF_TEST(a mirror gets its share) {
  serve({under("/", mirrored({mirror_to("b", {1, 4})}))});
  CHECK_EQUAL(tally({}, 800)["a"], 800);
  CAF_CHECK(eventually([this] { return b.requests().size() > 130; }));
  std::this_thread::sleep_for(500ms);
  CAF_CHECK_LESS(b.requests().size(), 270U);
}

CAF_TEST(a mirror that is stuck or dead holds up no client and no other mirror) {
  echo_server stuck{"stuck"};
  set_endpoints("stuck", {stuck.port()});
  set_endpoints("dead", {free_port()});
  serve({under("/other", mirrored({mirror_to("b")})),
         under("/", mirrored({mirror_to("stuck"), mirror_to("dead")}))});
  a.release();
  auto request = posting(30'000);
  request.headers = {"Hold: yes"};
  CHECK_EQUAL(tally(request, 300)["a"], 300);
  CHECK_EQUAL(send({"/other"}).status, 200);
  CHECK_CONTAINS(await_copy(b, 1), "/other");
  // A quarter of each thread's senders.
  CAF_CHECK(stuck.held() > 0 && stuck.held() <= 32);
  stuck.release();
  std::this_thread::sleep_for(1s);
  CAF_CHECK_LESS(stuck.requests().size(), 200U);
}

CAF_TEST(uploads that stall leave room for the copies of another mirror) {
  set_endpoints("slow", {free_port()});
  serve({under("/other", mirrored({mirror_to("b")})), under("/", mirrored({mirror_to("slow")}))});
  std::list<connection> stalled;
  for (const std::size_t size : {200'000, 5'000})
    for (int count = 0; count < 100; ++count)
      stalled.emplace_back(port, true).send(posting(250'000).text().substr(0, size));
  std::this_thread::sleep_for(500ms);
  CHECK_EQUAL(status_of_upload(*this, posting(10'000, "/other")), 200);
  CHECK_CONTAINS(await_copy(b, 1), "/other");
}

CAF_TEST(a request with retries or a deadline is copied once) {
  auto timed = mirrored({mirror_to("b")});
  timed.timeout_ms = 1'000;
  timed.has_deadline = true;
  auto retried = mirrored({mirror_to("b")});
  retried.retry = retry_policy{2, {500}};
  serve({under("/timed", timed), under("/", retried)});
  CHECK_EQUAL(send({.headers = {"Script: 500,drop"}, .method = "PUT", .body = "one\n"}).status,
              200);
  CHECK_CONTAINS(await_copy(b, 1), "one\n");
  CHECK_EQUAL(
      send({.target = "/timed", .headers = {"Hold: yes"}, .method = "POST", .body = "two\n"})
          .status,
      504);
  CHECK_CONTAINS(await_copy(b, 2), "two\n");
}

CAF_TEST(a gRPC call is copied over HTTP / 2) {
  const translator other{*this};
  set_endpoints("h2c", {other.h2c_port});
  auto rule = mirrored({mirror_to("h2c")});
  rule.mirrors[0].destination.speaks_http2 = true;
  rule.backends = {to_service("b")};
  serve({under("/", rule)});
  const call request{.headers = {"Content-Type: application/grpc", "TE: trailers"},
                     .method = "POST",
                     .body = "call\n"};
  CHECK_CONTAINS((connection{other.client_port, false}.exchange(request.text()).body),
                 "grpc-status: 7");
  const auto copy = await_copy(a, 1);
  CHECK_EQUAL(header_in(copy, "came-by") + header_in(copy, "te"), "2/trailers");
  CAF_CHECK(copy.ends_with("call\n"));
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace mirrors_suite
