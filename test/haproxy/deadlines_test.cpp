#define CAF_SUITE deadlines

#include "test/haproxy/support/rig.hpp"
#include "test/support/filters.hpp"
#include "test/unit/support/checks.hpp"

#include <future>

namespace deadlines_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

const std::string timeout_passed = "the rule's timeout passed before the response had ended";

proxy_rule within(std::int64_t milliseconds, const std::string& service = "a") {
  auto rule = rule_with(
      {on_request({.added = {{"Once", "1"}}}), on_response({.added = {{"Once", "1"}}})}, service);
  rule.timeout_ms = milliseconds;
  rule.has_deadline = true;
  return rule;
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(deadlines_tests, rig)

CAF_TEST(a request that ends in time is served and logged once) {
  serve({under("/", within(99'999LL * 3'600'000))});
  const auto answer = send({.target = "/order",
                            .headers = {"X-Forwarded-For: 192.0.2.1"},
                            .method = "POST",
                            .body = "order\n"});
  CHECK_EQUAL(answer.echoed("once") + answer.header("once"), "11");
  CHECK_CONTAINS(answer.body, "order\n");
  CHECK_CONTAINS(send({"/", {"Drip: 3"}}).body, "0\r\n\r\n");
  CHECK_CONTAINS(send({"/", {"TE: trailers"}}).body, "grpc-status: 7");
  const auto record = seen->record_of("/order");
  CHECK_EQUAL(record.why + record.client, "192.0.2.1");
  CHECK_EQUAL(record.request_id, answer.echoed("x-request-id"));
  engine.reset();
  CAF_CHECK_LESS_OR_EQUAL(seen->record_count(), 3U);
}

CAF_TEST(a backend that does not respond gives 504) {
  serve({under("/", within(500))});
  const auto answer = send({"/held", {"Hold: yes"}});
  CHECK_EQUAL(answer.status, 504);
  CHECK_EQUAL(answer.header("once"), "1");
  const auto record = seen->record_of("/held");
  CHECK_EQUAL(record.status, 504);
  CHECK_EQUAL(record.why, timeout_passed);
  CHECK_EQUAL(record.endpoint.port, a.port());
  CHECK_EQUAL(record.request_id, answer.header("x-request-id"));
}

CAF_TEST(retries do not put off the deadline) {
  set_endpoints("dead", {free_port()}, {oci::health_check{"TCP", a.port(), 10'000, 3'000, 1}});
  serve({under("/", within(500, "dead"))});
  // Its retries, a second apart, would end in 503.
  CHECK_EQUAL(send({}).status, 504);
}

CAF_TEST(a body that keeps coming or has stalled is cut at the deadline) {
  serve({under("/", within(1'000))});
  const auto dripping = send({"/drip", {"Drip: 2000"}});
  CHECK_EQUAL(dripping.status, 200);
  CHECK_EQUAL(dripping.body, "");
  CAF_CHECK(seen->record_of("/drip").is_cut_short);
  CHECK_EQUAL(seen->record_of("/drip").why, timeout_passed);

  connection not_reading{port, true};
  not_reading.send(call{"/flood", {"Flood: yes"}}.text());
  std::this_thread::sleep_for(1'500ms);
  CHECK_EQUAL(send({}).status, 200);
  // The flood has no end of its own.
  CHECK_EQUAL(not_reading.read_through("never"), "");
  CHECK_EQUAL(seen->record_of("/flood").why, timeout_passed);
}

CAF_TEST(a response that is cut after its backend has sent it all is recorded as cut) {
  serve({under("/", within(1'000))});
  // Some of these sizes fit in the buffers between the two streams.
  std::map<std::string, connection> slow;
  for (int size = 100'000; size <= 900'000; size += 25'000) {
    const auto path = fmt::format("/{}", size);
    slow.try_emplace(path, port, true)
        .first->second.send(call{path, {"Size: " + path.substr(1)}}.text());
  }
  std::this_thread::sleep_for(1'500ms);
  for (auto& [path, client] : slow)
    if (client.receive().body.size() != std::stoul(path.substr(1)))
      CAF_REQUIRE(eventually([&] { return seen->record_of(path).is_cut_short; }));
}

CAF_TEST(a slow upload gives 504 and an Upgrade that is ignored lifts no deadline) {
  serve({under("/", within(1'000))});
  connection uploading{port, true};
  uploading.send(call{"/upload", {"Content-Length: 99999"}, "shop.test", "POST"}.text());
  const auto before = seen->record_count();
  CAF_CHECK(eventually([&] { return !uploading.send("a") || seen->record_count() > before; }));
  CHECK_EQUAL(uploading.receive().status, 504);
  CHECK_EQUAL(seen->record_of("/upload").status, 504);
  CHECK_EQUAL(send({"/", {"Connection: Upgrade", "Upgrade: other", "Drip: 60"}}).body, "");
}

CAF_TEST(a response that its backend breaks off does not pass for a whole one) {
  auto doomed = std::make_optional<echo_server>("doomed");
  set_endpoints("a", {doomed->port()});
  serve({under("/", within(60'000))});
  connection client{port, true};
  client.send(call{"/", {"Drip: 2000"}}.text());
  CHECK_CONTAINS(client.read_through("x\r\n"), "200");
  doomed.reset();
  CHECK_EQUAL(client.read_through("0\r\n\r\n"), "");
}

CAF_TEST(a gRPC call keeps its trailers and its deadline) {
  const translator other{*this};
  set_endpoints("h2c", {other.h2c_port});
  auto rule = within(1'000, "h2c");
  rule.backends[0].destination->speaks_http2 = true;
  serve({under("/", rule)});
  const auto call_with = [&](const std::string& header) {
    return connection{other.client_port, false}.exchange(
        call{"/", {"Content-Type: application/grpc", header}}.text());
  };
  CHECK_CONTAINS(call_with("TE: trailers").body, "grpc-status: 7");
  CHECK_EQUAL(call_with("Hold: yes").status, 504);
}

CAF_TEST(a tunnel outlasts the deadline and 0s sets none) {
  auto unbounded = within(2'000);
  unbounded.has_deadline = false;
  serve({under("/unbounded", unbounded), under("/", within(2'000))});
  connection tunnel{port, true};
  CHECK_EQUAL(tunnel.exchange(upgrade.text()).status, 101);
  CHECK_CONTAINS(send({"/unbounded", {"Drip: 50"}}).body, "0\r\n\r\n");
  CAF_CHECK(echoes(tunnel));
}

CAF_TEST(a proxy that is draining still serves such a rule) {
  serve({under("/", within(60'000))});
  connection in_flight{port, true};
  in_flight.send(held.text());
  CAF_REQUIRE(eventually([this] { return a.held() == 1; }));
  connection idle{port, true};
  CHECK_EQUAL(idle.exchange(call{}.text()).status, 200);
  auto drained = std::async(std::launch::async, [this] { engine->drain(1h); });
  CAF_CHECK(
      eventually([this] { return connection{port, true}.exchange(call{}.text()).status == 0; }));
  CHECK_EQUAL(idle.exchange(call{}.text()).status, 200);
  a.release();
  drained.get();
  CHECK_EQUAL(in_flight.receive().status, 200);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace deadlines_suite
