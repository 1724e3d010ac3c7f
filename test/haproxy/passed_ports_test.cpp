#define CAF_SUITE passed_ports

#include "actors/rules/core/digest.hpp"
#include "messages/proxy/passed_port.hpp"
#include "test/haproxy/support/rig.hpp"
#include "test/unit/support/checks.hpp"

#include <future>

namespace passed_ports_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

const call plain{.mark = ""};

secret_text keys_for(const std::string& alternative_names) {
  const auto made = self_signed(alternative_names);
  return secret_text{made.certificate + made.key};
}

/// A connection as a TCP listener makes it, for a client at 192.0.2.7.
struct passed_connection : connection {
  explicit passed_connection(int port) : connection(port, false) {
    send("PROXY TCP4 192.0.2.7 10.0.0.1 12345 80\r\n");
  }
};

/// Port 80 of `lb` is passed through to `target_port`.
struct fixture : rig {
  fixture() { pass_through("first"); }

  void pass_through(const std::string& label, const std::string& source = "127.0.0.0/8") {
    proxy_table table;
    table.sources = {source};
    table.ports[80] = {.is_secure = !certificates.empty(),
                       .entries = {under("/", labelled(label))},
                       .marks = {rules::digest_of_mark(passed_mark(target_port))},
                       .target_port = target_port,
                       .certificates = certificates};
    plan.tables["lb"] = share(std::move(table));
    CAF_REQUIRE_EQUAL(load(), "");
  }

  response pass(const call& request) const {
    return passed_connection{target_port}.exchange(request.text());
  }

  bool presents(const std::string& server_name, const std::string& certified_name) const {
    passed_connection link{target_port};
    link.start_tls(server_name);
    return link.has_peer_named(certified_name) && link.exchange(plain.text()).status == 200;
  }

  int target_port = free_port();
  std::map<std::string, secret_text> certificates;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(passed_ports_tests, fixture)

CAF_TEST(the backend gets the address in the PROXY header and no mark) {
  const auto answer = pass({.headers = {"X-Real-IP: 10.9.9.9", "X-Forwarded-For: 10.9.9.9"}});
  CHECK_EQUAL(answer.echoed("x-real-ip"), "192.0.2.7");
  CHECK_EQUAL(answer.echoed("x-forwarded-for"), "10.9.9.9, 192.0.2.7");
  CHECK_EQUAL(answer.echoed("x-forwarded-host"), "shop.test:80");
  CHECK_EQUAL(answer.echoed("x-troupe-listener"), "");
}

CAF_TEST(bytes beyond ASCII pass as they were sent) {
  CHECK_EQUAL(pass({"/caf\xC3\xA9?q=\xFF"}).echoed_target(), "/caf\xC3\xA9?q=\xFF");
}

CAF_TEST(only the load balancer may connect and only with a PROXY header) {
  connection bare{target_port, false};
  CHECK_EQUAL(bare.exchange(plain.text()).status, 0);
  pass_through("first", "192.0.2.0/24");
  CHECK_EQUAL(pass(plain).status, 0);
}

CAF_TEST(the mark of a passed port is believed from nobody) {
  CHECK_EQUAL(
      send({.headers = {"X-Forwarded-Proto: http"}, .mark = passed_mark(target_port)}).status, 404);
}

CAF_TEST(each hostname has its certificate and any other the default) {
  certificates = {{"", keys_for("DNS:default.test")},
                  {"a.shop.test", keys_for("DNS:exact.test,DNS:other.test")},
                  {"*.shop.test", keys_for("DNS:wild.test,DNS:other.test")}};
  pass_through("first");
  CAF_CHECK(presents("a.shop.test", "exact.test"));
  CAF_CHECK(presents("b.shop.test", "wild.test"));
  CAF_CHECK(presents("other.test", "default.test"));
  CAF_CHECK(presents("", "default.test"));
}

CAF_TEST(certificates come and go without a reload) {
  certificates = {{"", keys_for("DNS:default.test")}, {"a.test", keys_for("DNS:a.test")}};
  pass_through("first");
  const int before = reloads();
  certificates = {{"", keys_for("DNS:renewed.test")}, {"*.b.test", keys_for("DNS:b.test")}};
  pass_through("first");
  CAF_CHECK(presents("a.test", "renewed.test"));
  CAF_CHECK(presents("x.b.test", "b.test"));
  certificates["*.b.test"] = keys_for("DNS:newer.test");
  certificates["a.test"] = keys_for("DNS:back.test");
  pass_through("first");
  CAF_CHECK(presents("x.b.test", "newer.test"));
  CAF_CHECK(presents("a.test", "back.test"));
  CAF_CHECK(presents("newer.test", "renewed.test"));
  CHECK_EQUAL(reloads(), before);
}

CAF_TEST(a certificate that HAProxy refuses harms no other) {
  const secret_text mismatched{self_signed().certificate + self_signed().key};
  certificates = {{"", mismatched}, {"a.test", keys_for("DNS:a.test")}};
  pass_through("first");
  certificates["b.test"] = mismatched;
  certificates["c.test"] = keys_for("DNS:c.test");
  pass_through("first");
  CAF_CHECK(presents("a.test", "a.test"));
  CAF_CHECK(presents("c.test", "c.test"));
  CHECK_CONTAINS(engine->refusals()[""], "the port's first certificate: HAProxy refuses it");
  CHECK_EQUAL(reloads(), 2);
}

CAF_TEST(a connection that was idle through a reload is served by the new plan) {
  passed_connection idle{target_port};
  CHECK_EQUAL(idle.exchange(plain.text()).header("rule"), "first");
  CHECK_EQUAL(force_reload(), "");
  pass_through("second");
  const auto answer = idle.exchange(plain.text());
  CHECK_EQUAL(answer.header("rule"), "second");
  CHECK_EQUAL(answer.echoed("x-real-ip"), "192.0.2.7");
}

CAF_TEST(draining waits for requests and serves a connection that was idle) {
  passed_connection in_flight{target_port};
  in_flight.send(call{"/", {"Hold: yes", "Respond: Connection: close"}}.text());
  CAF_REQUIRE(eventually([this] { return a.held() == 1; }));
  passed_connection idle{target_port};
  CHECK_EQUAL(idle.exchange(plain.text()).status, 200);

  auto drained = std::async(std::launch::async, [this] { engine->drain(1h); });
  CAF_CHECK(drained.wait_for(1s) == std::future_status::timeout);
  CHECK_EQUAL(idle.exchange(plain.text()).status, 200);
  a.release();
  drained.get();
  engine.reset();
  CHECK_EQUAL(in_flight.receive().status, 200);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace passed_ports_suite
