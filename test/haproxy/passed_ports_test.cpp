#define CAF_SUITE passed_ports

#include "actors/rules/core/digest.hpp"
#include "messages/proxy/passed_port.hpp"
#include "test/haproxy/support/rig.hpp"
#include "test/unit/support/checks.hpp"

#include <future>

#include <list>
#include <thread>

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
  explicit passed_connection(int port, int client = 7) : connection(port, false) {
    send(fmt::format("PROXY TCP4 192.0.2.{} 10.0.0.1 12345 80\r\n", client));
  }
};

using mode = proxy_listener::mode;

/// An empty name stands for a reference that is broken.
proxy_entry stream_to(const std::vector<std::string>& services, const std::string& hostname = {}) {
  proxy_rule rule;
  for (const auto& name : services) {
    auto& backend = rule.backends.emplace_back(name.empty() ? proxy_backend{} : to_service(name));
    if (backend.destination)
      backend.destination->is_stream = true;
  }
  return {.hostname = hostname, .rule = rule};
}

/// Port 80 of `lb` is passed through to `target_port`.
struct fixture : rig {
  fixture() { pass_through("first"); }

  void pass_through(const std::string& label, const std::string& source = "127.0.0.0/8") {
    proxy_table table;
    table.sources = {source};
    table.ports[80] = {.is_secure = !certificates.empty(),
                       .entries = {under("/", labelled(label))},
                       .target_port = target_port,
                       .certificates = certificates,
                       .client_authorities = client_authorities,
                       .admits_any_client = admits_any_client,
                       .listeners = listeners};
    auto& passed = table.ports[80];
    for (const auto& mark : passed_marks_that_meet(target_port, client_check_of(passed)))
      passed.marks.insert(rules::digest_of_mark(mark));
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

  response pass_tls(const std::string& server_name, const call& request = plain,
                    const std::string& client_pem = {}) const {
    passed_connection link{target_port};
    link.start_tls(server_name, client_pem);
    return link.exchange(request.text());
  }

  int target_port = free_port();
  std::map<std::string, secret_text> certificates;
  std::string client_authorities;
  bool admits_any_client = false;
  std::map<std::string, proxy_listener> listeners;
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
  CHECK_EQUAL(send({.headers = {"X-Forwarded-Proto: http"},
                    .mark = passed_mark(target_port, client_check::none)})
                  .status,
              404);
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

CAF_TEST(a request for the host of another listener is misdirected) {
  certificates = {{"", keys_for("DNS:default.test")}};
  listeners = {{"shop.test", {}}, {"*.blog.test", {}}};
  pass_through("first");
  const struct {
    const char *server_name, *host;
    int status;
  } cases[] = {{"shop.test", "SHOP.test.:443", 200},
               {"a.blog.test", "b.c.blog.test", 200},
               {"a.blog.test", "shop.test", 421},
               {"SHOP.test", "a.blog.test", 421},
               {"", "shop.test", 200},
               {"size", "shop.test", 200}};
  for (const auto& [server_name, host, status] : cases)
    CHECK_EQUAL(pass_tls(server_name, {.host = host, .mark = ""}).status, status);

  // With no router, only a shortcut can answer.
  ask_worker("clear map index.map");
  CHECK_EQUAL(pass_tls("shop.test", {.host = "shop.test", .mark = ""}).status, 200);
}

CAF_TEST(a port that demands a certificate lets in only a valid one) {
  const auto client = self_signed("DNS:client.test");
  certificates = {{"", keys_for("DNS:default.test")}};
  client_authorities = client.certificate;
  pass_through("first");
  CHECK_EQUAL(pass_tls("", plain, client.certificate + client.key).status, 200);
  CHECK_EQUAL(pass_tls("", plain, keys_for("DNS:client.test").reveal()).status, 0);
  CHECK_EQUAL(pass_tls("").status, 0);

  certificates["a.test"] = keys_for("DNS:a.test");
  pass_through("first");
  CHECK_EQUAL(pass_tls("a.test").status, 0);
  CHECK_EQUAL(pass_tls("a.test", plain, client.certificate + client.key).status, 200);
}

CAF_TEST(where a certificate is optional the backend learns of a valid one and of no other) {
  const auto client = self_signed("DNS:client.test");
  certificates = {{"", keys_for("DNS:default.test")}};
  client_authorities = client.certificate;
  admits_any_client = true;
  pass_through("first");
  const call claiming{.headers = {"Client-Cert: :forged:"}, .mark = ""};
  const auto first_line = client.certificate.substr(client.certificate.find('\n') + 1, 64);
  CAF_CHECK(pass_tls("", claiming, client.certificate + client.key)
                .echoed("client-cert")
                .starts_with(":" + first_line));
  for (const auto& shown : {std::string{}, keys_for("DNS:client.test").reveal()}) {
    const auto answer = pass_tls("", claiming, shown);
    CHECK_EQUAL(answer.status, 200);
    CHECK_EQUAL(answer.echoed("client-cert"), "");
  }

  admits_any_client = false;
  pass_through("first");
  CAF_CHECK(pass_tls("", claiming, client.certificate + client.key)
                .echoed("client-cert")
                .starts_with(":" + first_line));

  set_table("lb", {{80, {.entries = {under("/", labelled("by OCI"))}}},
                   {443, {.admits_any_client = true}}});
  CHECK_EQUAL(load(), "");
  const auto through_oci = send({.headers = claiming.headers});
  CHECK_EQUAL(through_oci.status, 200);
  CHECK_EQUAL(through_oci.echoed("client-cert"), "");
}

CAF_TEST(a connection from before a certificate was demanded gets no further request in) {
  certificates = {{"", keys_for("DNS:default.test")}};
  pass_through("first");
  passed_connection kept{target_port};
  kept.start_tls("");
  CHECK_EQUAL(kept.exchange(plain.text()).status, 200);
  client_authorities = self_signed("DNS:client.test").certificate;
  pass_through("first");
  CHECK_EQUAL(kept.exchange(plain.text()).status, 404);
}

CAF_TEST(a stream keeps its server by the address of its client) {
  set_endpoints("a", {a.port(), b.port()}, {.algorithm = "IP_HASH"});
  listeners = {{"", {mode::tcp, {stream_to({"a"})}}}};
  pass_through("first");
  std::set<std::string> pairs;
  for (int client = 0; client < 30; ++client) {
    const auto ask = [&] {
      return passed_connection{target_port, client}.exchange(plain.text()).header("server");
    };
    pairs.insert(ask() + ask());
  }
  CHECK_EQUAL(pairs, (std::set<std::string>{"aa", "bb"}));
}

CAF_TEST(a burst that takes every connection does not leave an SNI port stuck) {
  using namespace std::string_literals;
  const auto client_hello =
      "\x16\3\1\0\x2d\1\0\0\x29\3\3"s + std::string(32, '\0') + "\0\0\2\0\x2f\1\0"s;
  certificates = {{"", keys_for("DNS:default.test")}};
  listeners = {{"", {}}, {"a.test", {mode::passthrough}}};
  pass_through("first");
  CAF_REQUIRE(eventually([this] { return processes().size() == 2; }));
  CAF_REQUIRE(eventually([this] {
    ask_worker("set maxconn global 40");
    std::this_thread::sleep_for(1500ms);
    return has_text{}(ask_worker("show info"), "Maxconn: 40\n");
  }));
  std::list<passed_connection> burst;
  while (burst.size() < 40)
    burst.emplace_back(target_port);
  CAF_REQUIRE(
      eventually([this] { return has_text{}(ask_worker("show info"), "CurrConns: 40\n"); }));
  for (auto& each : burst)
    each.send(client_hello);
  burst.clear();
  CAF_REQUIRE(eventually([this] { return has_text{}(ask_worker("show info"), "CurrConns: 0\n"); }));
}

CAF_TEST(a TCP port passes bytes on as they came and follows its route with no reload) {
  listeners = {{"", {mode::tcp, {stream_to({"a"})}}}};
  pass_through("first");
  const int before = reloads();
  passed_connection kept{target_port};
  CHECK_EQUAL(kept.exchange(plain.text()).body, plain.text());

  listeners = {{"", {mode::tcp, {stream_to({"b", ""})}}}};
  pass_through("first");
  std::set<std::string> answers;
  for (int times = 0; times < 60; ++times)
    answers.insert(pass(plain).header("server"));
  CHECK_EQUAL(answers, (std::set<std::string>{"", "b"}));
  CHECK_EQUAL(kept.exchange(plain.text()).header("server"), "a");
  CHECK_EQUAL(reloads(), before);
}

CAF_TEST(a backend that asks for a PROXY header learns the client of a stream) {
  const auto first_bytes = [this](int version) {
    auto rule = *stream_to({"a"}).rule;
    rule.backends.front().destination->proxy_protocol = version;
    listeners = {{"", {mode::tcp, {{.rule = rule}}}}};
    pass_through("first");
    return pass(plain).body;
  };
  CAF_CHECK(first_bytes(1).starts_with("PROXY TCP4 192.0.2.7 "));
  // The echo ends at the blank line that the second version begins with.
  CHECK_EQUAL(first_bytes(2), "\r\n\r\n");

  set_endpoints("a", {a.port()},
                {oci::health_check{"HTTP", a.port(), 1'000, 1'000, 3, "/checked", 200}});
  first_bytes(1);
  CAF_CHECK(eventually([this] {
    return std::ranges::any_of(a.requests(), [](const std::string& each) {
      return each.starts_with("PROXY ") && has_text{}(each, "/checked");
    });
  }));
}

CAF_TEST(the SNI chooses among HTTPS and TLS in both modes) {
  const translator behind{*this};
  set_endpoints("secure", {behind.tls_port});
  certificates = {{"", keys_for("DNS:default.test")}, {"*.db.test", keys_for("DNS:db.test")}};
  listeners = {
      {"shop.test", {}},
      {"*.test", {mode::passthrough, {stream_to({"secure"}, "a.test")}}},
      {"*.db.test",
       {mode::terminate, {stream_to({"a"}, "*.one.db.test"), stream_to({"b"}, "x.one.db.test")}}}};
  pass_through("first");
  CHECK_EQUAL(pass_tls("shop.test").echoed("x-real-ip"), "192.0.2.7");
  CHECK_EQUAL(pass_tls("").header("rule"), "first");
  CHECK_EQUAL(pass_tls("shop.test", {.host = "a.test", .mark = ""}).status, 421);
  CAF_CHECK(presents("A.test", "a.test"));
  CHECK_EQUAL(pass_tls("y.one.db.test").body, plain.text());
  CHECK_EQUAL(pass_tls("x.one.db.test").header("server"), "b");
  CHECK_EQUAL(pass_tls("two.db.test").status, 0);
  CHECK_EQUAL(pass_tls("b.test").status, 0);
  CHECK_EQUAL(pass(plain).status, 0);

  certificates["x.one.db.test"] = keys_for("DNS:added.test");
  pass_through("first");
  CAF_CHECK(presents("x.one.db.test", "added.test"));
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
