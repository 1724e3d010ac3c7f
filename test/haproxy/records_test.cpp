// What the engine tells of each request.

#define CAF_SUITE records

#include "adapters/haproxy/request_log.hpp"
#include "test/haproxy/support/rig.hpp"
#include "test/support/filters.hpp"
#include "test/unit/support/checks.hpp"

namespace records_suite {

using namespace troupe;
using namespace troupe::testing;

CAF_TEST(a stream that ends with no response is put down to the side that ended it) {
  const auto status_after = [](const std::string& state) {
    const auto line = fmt::format(
        "request|9|-1|{}|0|-1|5|0|0|10.0.0.1|80|10.0.0.2|-|-|-|-|-|-|-|-|-|-|-|-|-", state);
    return haproxy::request_log_reader{}.read(line).value_or(request_record{}).status;
  };
  CHECK_EQUAL(status_after("SD"), 502);
  CHECK_EQUAL(status_after("CD"), 499);
  CHECK_EQUAL(status_after("cD"), 499);
}

CAF_TEST(a client that leaves before its request is handed over is no fault of the proxy) {
  const auto record = haproxy::request_log_reader{}.read(
      "request|9|-1|CR|-1|-1|5|0|0|-|-|10.0.0.2|-|deadline|1009|-|-|-|-|-|-|-|-|-|-");
  CHECK_EQUAL(record.value_or(request_record{}).status, 499);
}

CAF_TEST_FIXTURE_SCOPE(records_tests, rig)

CAF_TEST(a record says who asked for what and who answered) {
  auto entry = under("/", rule_with({url_rewrite{"inner.test", path_change{"/new"}},
                                     on_request({.removed = {"X-Forwarded-For"}})}));
  entry.origin = {"HTTPRoute", {"shop", "cart"}, 2, "a|b/c"};
  serve({entry});
  const auto before = std::chrono::system_clock::now() - 1s;
  const auto answer = send({.target = "/a|\"\xff?secret",
                            .headers = {"X-Forwarded-For: 10.0.0.1 \", 192.0.2.1"},
                            .method = "PURGE"});
  const auto record = seen->record_of("/a|\"\xff");
  CHECK_EQUAL(fmt::format("{} {} {} {} {}", record.client, record.method, record.host,
                          record.status, record.why),
              "192.0.2.1 PURGE shop.test 200 ");
  CAF_CHECK(record.origin == entry.origin);
  CAF_CHECK(record.service == service_port({"shop", "a"}, 80));
  CAF_CHECK(record.endpoint == oci::backend("127.0.0.1", a.port()));
  CAF_CHECK(record.connect_time && record.response_time && record.started > before);
  CAF_CHECK_GREATER(record.bytes_sent, 0);
  CHECK_EQUAL(record.request_id.size(), 36U);
  CHECK_EQUAL(record.request_id, answer.echoed("x-request-id"));
}

CAF_TEST(a request keeps the id that it came with) {
  serve({under("/served", rule_with({}))});
  CHECK_EQUAL(send({"/served", {"X-Request-Id: mine"}}).echoed("x-request-id"), "mine");
  CHECK_EQUAL(seen->record_of("/served").request_id, "mine");
  CHECK_EQUAL(send({"/lost", {"X-Request-Id: mine"}}).header("x-request-id"), "mine");
}

CAF_TEST(a record says why the proxy itself answered) {
  set_endpoints("dead", {free_port()}, {oci::health_check{"TCP", a.port(), 10'000, 3'000, 1}});
  b.drops_requests = true;
  auto silent = rule_with({});
  silent.timeout_ms = 100;
  serve({under("/closed", {}), under("/broken", {.backends = {{}}}),
         under("/empty", rule_with({}, "absent")), under("/dead", rule_with({}, "dead")),
         under("/dropped", rule_with({}, "b")), under("/silent", silent),
         under("/garbled", rule_with({})), under("/moved", rule_with({request_redirect{}}))});
  const struct {
    call request;
    int status;
    const char* why;
  } cases[] = {
      {{"/other"}, 404, "no route matches"},
      {{.target = "/unmarked", .mark = ""}, 404, "has no mark"},
      {{.target = "/forged", .mark = "guess"}, 404, "does not know the listener"},
      {{"/name", {"A,B: 1"}}, 400, "not a token"},
      {{"/closed"}, 500, "refused or has no backend"},
      {{"/broken"}, 500, "reference to the backend is broken"},
      {{"/empty"}, 503, "has no endpoint"},
      {{"/dead"}, 503, "refused the connection"},
      {{"/dropped"}, 502, "closed the connection without a valid response"},
      {{"/silent", {"Hold: yes"}}, 504, "did not respond in time"},
      {{"/garbled", {"Respond: no colon"}}, 502, "not valid HTTP"},
      {{"/moved"}, 302, "redirects"},
  };
  for (const auto& [request, status, why] : cases) {
    CHECK_EQUAL(send(request).status, status);
    const auto record = seen->record_of(request.target);
    CHECK_EQUAL(record.status, status);
    CHECK_CONTAINS(record.why, why);
    CAF_CHECK(!record.is_cut_short);
  }
}

CAF_TEST(a request on a kept connection gets its 502 and its record too) {
  serve({under("/b", rule_with({on_response({.set = {{"Rule", "b"}}})}, "b")),
         under("/", rule_with({}))});
  b.drops_requests = true;
  const translator other{*this};
  for (const std::string method : {"POST", "GET"})
    for (const bool is_http2 : {false, true}) {
      connection kept{is_http2 ? other.client_port : port, !is_http2};
      CHECK_EQUAL(kept.exchange(call{}.text()).status, 200);
      const auto target = fmt::format("/b/{}/{}", method, is_http2);
      const auto answer = kept.exchange(call{.target = target, .method = method}.text());
      CHECK_EQUAL(fmt::format("{} {} {}", target, answer.status, answer.header("rule")),
                  target + " 502 b");
      CHECK_EQUAL(seen->record_of(target).status, 502);
      CHECK_EQUAL(seen->record_of(target).endpoint.port, b.port());
    }
}

CAF_TEST(a client that is not the load balancer cannot name another) {
  serve({under("/", rule_with({}))});
  send({.target = "/forged", .headers = {"X-Forwarded-For: 192.0.2.1"}, .mark = "guess"});
  CHECK_EQUAL(seen->record_of("/forged").client, "127.0.0.1");
}

CAF_TEST(a request ends when its client leaves) {
  serve({under("/", rule_with({}))});
  {
    connection client{port, true};
    client.send(call{"/left", {"Hold: yes"}}.text());
    CAF_REQUIRE(eventually([this] { return a.held() == 1; }));
  }
  CHECK_EQUAL(seen->record_of("/left").status, 499);
}

CAF_TEST(a response that its backend breaks off is cut short) {
  auto doomed = std::make_optional<echo_server>("doomed");
  set_endpoints("a", {doomed->port()});
  serve({under("/", rule_with({}))});
  connection client{port, true};
  client.send(call{"/drip", {"Drip: 2000"}}.text());
  CHECK_CONTAINS(client.read_through("x\r\n"), "200");
  doomed.reset();
  const auto record = seen->record_of("/drip");
  CAF_CHECK(record.is_cut_short);
  CHECK_CONTAINS(record.why, "the endpoint closed the connection");
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace records_suite
