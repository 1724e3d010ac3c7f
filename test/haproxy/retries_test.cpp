#define CAF_SUITE retries

#include "test/haproxy/support/rig.hpp"
#include "test/support/filters.hpp"
#include "test/unit/support/checks.hpp"

namespace retries_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

proxy_rule retrying(retry_policy retry, std::int64_t deadline_ms = 0) {
  auto rule =
      rule_with({on_request({.added = {{"Once", "1"}}}), on_response({.added = {{"Once", "1"}}})});
  rule.timeout_ms = deadline_ms > 0 ? deadline_ms : 100 * retry.attempt_timeout_ms;
  rule.has_deadline = deadline_ms > 0;
  rule.retry = std::move(retry);
  return rule;
}

struct retry_rig : rig {
  ~retry_rig() { CAF_CHECK(has_freed_streams()); }

  /// The status, and how often the server `a` got the request.
  std::string outcome_of(const std::string& script, const std::string& method = "GET",
                         const std::string& body = "") {
    const auto before = a.requests().size();
    const auto started = std::chrono::steady_clock::now();
    answer = send(
        {.target = "/" + script, .headers = {"Script: " + script}, .method = method, .body = body});
    taken = std::chrono::steady_clock::now() - started;
    return fmt::format("{} after {}", answer.status, a.requests().size() - before);
  }

  /// Beside `a`, the Service has an endpoint that refuses connections and passes its check.
  void add_dead_endpoint() {
    set_endpoints("a", {a.port(), free_port()},
                  {oci::health_check{"TCP", a.port(), 10'000, 3'000, 1}});
  }

  response answer;
  duration taken{};
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(retries_tests, retry_rig)

CAF_TEST(only the listed codes are retried and only so often) {
  serve({under("/", retrying({2, {500, 429, 599}}))});
  const string_map cases{{"200", "200 after 1"},         {"500,429", "200 after 3"},
                         {"599,500,429", "429 after 3"}, {"503", "503 after 1"},
                         {"425", "425 after 1"},         {"500,425", "425 after 2"}};
  for (const auto& [script, want] : cases) {
    CHECK_EQUAL(outcome_of(script), want);
    CHECK_EQUAL(answer.echoed("once") + answer.header("once") + answer.header("x-troupe-attempt"),
                "11");
  }
  CHECK_EQUAL(send({"/", {"Respond: X-Troupe-Attempt: 500 retry"}}).status, 200);
  const auto reloads_before = reloads();
  serve({under("/", retrying({retry_policy::most_attempts, {425}, 0}))});
  CHECK_EQUAL(outcome_of(join(strings(100, "425"), ",")), "200 after 101");
  CHECK_EQUAL(outcome_of(join(strings(101, "425"), ",")), "425 after 101");
  CHECK_EQUAL(reloads(), reloads_before);
}

CAF_TEST(a request is logged once with its retries) {
  serve({under("/", retrying({3, {500}}))});
  CHECK_EQUAL(outcome_of("500,500"), "200 after 3");
  const auto record = seen->record_of("/500,500");
  CHECK_EQUAL(fmt::format("{} {} {}", record.status, record.retries, record.why), "200 2 ");
  CHECK_EQUAL(record.endpoint.port, a.port());
  CHECK_EQUAL(outcome_of("425"), "425 after 1");
  CHECK_EQUAL(seen->record_of("/425").status, 425);
  CHECK_EQUAL(seen->record_count(), 2U);
}

CAF_TEST(a body is sent again whole and one that cannot be kept is sent once) {
  serve({under("/", retrying({1, {500}}))});
  const auto largest = std::string(16'383, 'x') + "\n";
  CHECK_EQUAL(outcome_of("500", "POST", largest), "200 after 2");
  CAF_CHECK(answer.body.ends_with("\r\n" + largest));
  CHECK_EQUAL(outcome_of("500", "POST", "x" + largest), "500 after 1");

  const auto text = call{.headers = {"Script: 500"}, .method = "POST", .body = "slow\n"}.text();
  connection client{port, true};
  client.send(text.substr(0, text.size() - 2));
  std::this_thread::sleep_for(100ms);
  CHECK_EQUAL(client.exchange("w\n").status, 200);
  CHECK_EQUAL(client.exchange(call{"/", {"Script: 500"}}.text()).status, 200);
  const translator other{*this};
  CHECK_EQUAL(
      (connection{other.client_port, false}.exchange(call{"/h2", {"Script: 500"}}.text()).status),
      200);
}

CAF_TEST(a request that may have taken effect is retried only if it is idempotent) {
  serve({under("/", retrying({1, {502, 504}, 25, 500}))});
  CHECK_EQUAL(outcome_of("drop"), "200 after 2");
  CHECK_EQUAL(outcome_of("drop,drop"), "502 after 2");
  CHECK_EQUAL(outcome_of("drop", "POST"), "502 after 1");
  CHECK_EQUAL(outcome_of("hold"), "200 after 2");
  CHECK_EQUAL(outcome_of("hold,hold"), "504 after 2");
  CHECK_EQUAL(answer.header("once"), "1");
  CHECK_EQUAL(outcome_of("hold", "POST"), "504 after 1");
  CHECK_EQUAL(outcome_of("502,drip"), "200 after 2");
  CHECK_EQUAL(answer.body, "");
  CAF_CHECK(seen->record_of("/502,drip").is_cut_short);
}

CAF_TEST(a pod that refuses the connection takes no attempt but a Service with none does) {
  add_dead_endpoint();
  serve({under("/none", retrying({0})), under("/", retrying({1}))});
  CHECK_EQUAL(tally({.method = "POST", .body = "x\n"}, 6)["a"], 6);
  CHECK_EQUAL(tally({.method = "POST", .body = std::string(20'000, 'x') + "\n"}, 6)["a"], 6);
  CHECK_EQUAL(tally({"/none"}, 6)["a"], 6);
  set_endpoints("a", {});
  serve({under("/", retrying({3}))});
  CHECK_EQUAL(outcome_of("empty"), "503 after 0");
  CHECK_EQUAL(seen->record_of("/empty").retries, 3);
}

CAF_TEST(an attempt leaves the dead pod that a client hashes to) {
  set_endpoints("a", {a.port(), free_port()},
                {oci::health_check{"TCP", a.port(), 10'000, 3'000, 1}, "IP_HASH"});
  serve({under("/", retrying({2}))});
  for (int client = 0; client < 20; ++client)
    CHECK_EQUAL(send({"/", {fmt::format("X-Forwarded-For: 192.0.2.{}", client)}}).status, 200);
}

CAF_TEST(the backoff doubles) {
  serve({under("/", retrying({3, {500}, 200}))});
  CHECK_EQUAL(outcome_of("500,500,500"), "200 after 4");
  CAF_CHECK(taken >= 1'400ms);
}

CAF_TEST(the deadline bounds all attempts and their pauses) {
  serve({under("/500", retrying({5, {500}, 20'000}, 700)),
         under("/", retrying({5, {500}, 1'500}, 2'500))});
  CHECK_EQUAL(outcome_of("500"), "504 after 1");
  CAF_CHECK(taken >= 690ms && taken < 10s);
  CHECK_EQUAL(answer.header("once"), "1");
  CHECK_EQUAL(seen->record_of("/500").status, 504);
  CHECK_EQUAL(outcome_of("500,hold"), "504 after 2");
  CAF_CHECK(taken < 3'900ms);
  CHECK_EQUAL(seen->record_of("/500,hold").status, 504);

  connection uploading{port, true};
  CHECK_EQUAL(
      uploading.exchange(call{"/500/up", {"Content-Length: 9"}, "shop.test", "POST"}.text()).status,
      504);
  CHECK_CONTAINS(seen->record_of("/500/up").why, "timeout");
  CHECK_EQUAL(seen->record_count(), 3U);
}

CAF_TEST(a response that follows an interim one is passed on) {
  serve({under("/", retrying({1, {500}}))});
  connection client{port, true};
  client.send(call{"/hint", {"Script: hint"}}.text());
  CHECK_CONTAINS(client.read_through("\r\n\r\n"), "103");
  const auto last = client.receive();
  CHECK_EQUAL(fmt::format("{}{}", last.status, last.header("x-troupe-attempt")), "500");
  CHECK_EQUAL(seen->record_of("/hint").status, 500);
}

CAF_TEST(a client that leaves ends the attempts) {
  serve({under("/", retrying({5, {500}, 1'000}))});
  {
    connection client{port, true};
    client.send(call{"/left", {"Script: 500"}}.text());
    CAF_REQUIRE(eventually([this] { return a.requests().size() == 1; }));
    std::this_thread::sleep_for(200ms);
  }
  CHECK_EQUAL(seen->record_of("/left").status, 499);
  CHECK_EQUAL(a.requests().size(), 1U);
  CAF_CHECK(seen->log().find("yield") == std::string::npos);
}

CAF_TEST(a reload adds no attempt) {
  serve({under("/", retrying({2, {500}, 25, 3'000}))});
  connection client{port, true};
  client.send(call{"/", {"Script: 500,hold,500,500,500"}}.text());
  CAF_REQUIRE(eventually([this] { return a.held() == 1; }));
  CHECK_EQUAL(force_reload(), "");
  CHECK_EQUAL(client.receive().status, 500);
  CHECK_EQUAL(a.requests().size(), 3U);
}

CAF_TEST(the attempts of a request go to one backend of a weighted rule) {
  auto rule = retrying({1, {500}, 0});
  rule.backends.push_back(to_service("b"));
  serve({under("/", rule)});
  auto counts = tally({"/", {"Script: 500"}}, 60);
  CHECK_EQUAL(counts["a"] + counts["b"], 60);
  CAF_CHECK(counts["a"] > 0 && counts["b"] > 0);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace retries_suite
