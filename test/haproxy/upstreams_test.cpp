// How HAProxy reaches the servers of a Service, and chooses among them.

#define CAF_SUITE upstreams

#include "adapters/haproxy/tls_store.hpp"
#include "adapters/system/system.hpp"
#include "test/haproxy/support/rig.hpp"
#include "test/unit/support/checks.hpp"

namespace upstreams_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using counts = std::map<std::string, int>;

} // namespace

CAF_TEST_FIXTURE_SCOPE(upstreams_tests, rig)

CAF_TEST(upstreams get HTTP2 and verified TLS) {
  const translator other{*this};
  const auto& trusted = other.keys.certificate;
  serve({to_upstream("/h2c", "h2c", true),
         to_upstream("/tls", "tls", false, proxy_trust{trusted, "a.test"}),
         to_upstream("/h2", "tls", true, proxy_trust{trusted, "a.test"}),
         to_upstream("/nameless", "tls", false, proxy_trust{trusted}),
         to_upstream("/misnamed", "tls", false, proxy_trust{trusted, "b.test"}),
         to_upstream("/untrusted", "tls", false, proxy_trust{self_signed().certificate, "a.test"}),
         under("/rewritten", rule_with({url_rewrite{"inner.test", path_change{"/new"}}}))});
  const auto check = [this] {
    CHECK_EQUAL(send({"/h2c"}).echoed("came-by"), "2/");
    CHECK_EQUAL(send({"/tls"}).echoed("came-by"), "1/a.test");
    CHECK_EQUAL(send({"/h2"}).echoed("came-by"), "2/a.test");
    CHECK_EQUAL(send({"/nameless"}).echoed("came-by"), "1/");
    CHECK_EQUAL(send({"/misnamed"}).status, 503);
    CHECK_EQUAL(send({"/untrusted"}).status, 503);
  };
  // Servers come first through the runtime API, and then, with health checks, from the file. Each
  // is in two sections.
  set_endpoints("h2c", {other.h2c_port});
  set_endpoints("tls", {other.tls_port});
  CHECK_EQUAL(load(), "");
  CHECK_EQUAL(reloads(), 1);
  check();
  // A check's handshake must end within its interval.
  const backend_tuning checked{oci::health_check{"HTTP", 0, 10'000, 30'000, 1, "/healthz", 200}};
  set_endpoints("h2c", {other.h2c_port}, checked);
  set_endpoints("tls", {other.tls_port}, checked);
  CHECK_EQUAL(force_reload(), "");
  const auto servers_with = [this](const std::string& verdict) {
    return std::ranges::count_if(split(ask_worker("show stat"), "\n"),
                                 [&](const auto& line) { return has_text{}(line, verdict); });
  };
  CAF_CHECK(
      eventually([&] { return servers_with(",L7OK,") == 8 && servers_with(",L6RSP,") == 4; }));
  CAF_CHECK(eventually([this] { return has_text{}(seen->log(), "is DOWN"); }));
  check();

  connection by_http2{other.client_port, false};
  CHECK_CONTAINS(by_http2.exchange(call{"/h2c", {"TE: trailers"}}.text()).body, "grpc-status: 7");
  const auto rewritten = by_http2.exchange(call{"/rewritten?q"}.text());
  CHECK_EQUAL(rewritten.echoed("host") + rewritten.echoed_target(), "inner.test/new?q");
}

CAF_TEST(a failed connect is tried on another server) {
  set_endpoints("a", {free_port(), a.port()});
  serve({under("/", rule_with({}))});
  CHECK_EQUAL(tally({}, 6), counts{{"a", 6}});
}

CAF_TEST(a request survives while one pod of many does) {
  std::list<echo_server> doomed;
  std::vector ports{a.port()};
  for (int count = 0; count < 2; ++count)
    ports.push_back(doomed.emplace_back("doomed").port());
  set_endpoints("a", ports);
  serve({under("/", rule_with({}))});
  CHECK_EQUAL(tally({}, 6), counts{{"a", 2}, {"doomed", 4}});
  doomed.clear();
  CHECK_EQUAL(tally({}, 6), counts{{"a", 6}});
  CHECK_EQUAL(tally({.method = "POST", .body = "order\n"}, 6), counts{{"a", 6}});
}

CAF_TEST(a request that a pod has read is sent to another only if that is safe) {
  set_endpoints("a", {a.port(), b.port()});
  serve({under("/", rule_with({}))});
  b.drops_requests = true;
  CHECK_EQUAL(tally({}, 4), counts{{"a", 4}});
  CHECK_EQUAL(tally({.method = "DELETE"}, 4), counts{{"a", 4}});
  const auto put = call{.method = "PUT", .body = "late\n"}.text();
  for (int round = 0; round < 2; ++round) {
    connection client{port, true};
    client.send(put.substr(0, put.find("late")));
    std::this_thread::sleep_for(50ms);
    CHECK_CONTAINS(client.exchange("late\n").body, "late");
  }
  b.dropped = 0;
  CHECK_EQUAL(tally({.method = "POST", .body = "order\n"}, 4), counts{{"a", 2}, {"502", 2}});
  CHECK_EQUAL(b.dropped.load(), 2);
}

CAF_TEST(a backend that closes an idle connection fails no request) {
  serve({under("/", rule_with({}))});
  a.drops_later_requests = true;
  CHECK_EQUAL(tally({}, 20), counts{{"a", 20}});
  CAF_CHECK_GREATER(a.dropped.exchange(0), 0);
  for (const auto* method : {"POST", "PATCH", "PUT", "GET"})
    CHECK_EQUAL(tally({.method = method, .body = "order\n"}, 10), counts{{"a", 10}});
  CHECK_EQUAL(tally({.headers = {"Content-Type: application/grpc-web"}, .method = "POST"}, 10),
              counts{{"a", 10}});
  CHECK_EQUAL(a.dropped.load(), 0);
}

CAF_TEST(endpoints that come later share their connections too) {
  serve({under("/", rule_with({}))});
  set_endpoints("a", {b.port()});
  CHECK_EQUAL(load(), "");
  b.drops_later_requests = true;
  CHECK_EQUAL(tally({}, 20), counts{{"b", 20}});
  CAF_CHECK_GREATER(b.dropped.load(), 0);
}

CAF_TEST(a backend is not asked to close and so can refuse an upload that it has not read) {
  serve({under("/", rule_with({}))});
  CHECK_EQUAL(send({.method = "POST", .body = "order\n"}).echoed("connection"), "");
}

CAF_TEST(a client certificate is shown to backends and replaced with no reload) {
  const translator other{*this};
  const auto show = [&](const std::string& name, const pem_pair& keys) {
    set_table("lb", {{80,
                      {.entries = {to_upstream("/", "tls", false,
                                               proxy_trust{.authorities = other.keys.certificate,
                                                           .client_certificate = name})}}}});
    auto table = *plan.tables["lb"];
    table.client_certificates[name] = secret_text{keys.certificate + keys.key};
    plan.tables["lb"] = share(std::move(table));
    CHECK_EQUAL(load(), "");
  };
  // The worker starts while the Service has no endpoint, and so reads no such file.
  show("first", other.keys);
  set_endpoints("tls", {other.mutual_tls_port});
  CHECK_EQUAL(load(), "");
  CHECK_EQUAL(send({}).status, 200);

  show("stranger", self_signed());
  CAF_CHECK_GREATER(send({}).status, 500);
  show("renewed", other.keys);
  CHECK_EQUAL(send({}).status, 200);
  CHECK_EQUAL(reloads(), 1);
  CHECK_EQUAL(force_reload(), "");
  CHECK_EQUAL(send({}).status, 200);
  show("last", other.keys);
  CAF_CHECK(eventually([this] {
    return ask_worker("show ssl cert").find(haproxy::client_certificate_file("renewed"))
           == std::string::npos;
  }));
}

CAF_TEST(a client that stops reading holds up no other call over HTTP2) {
  const translator other{*this};
  set_endpoints("h2c", {other.h2c_port});
  serve({to_upstream("/", "h2c", true)});
  for (const std::string method : {"GET", "POST"}) {
    call request{.headers = {"Content-Type: application/grpc"}, .method = method};
    auto flooded = request;
    flooded.headers.emplace_back("Flood: yes");
    connection stalled{port, true};
    stalled.send(flooded.text());
    CHECK_CONTAINS(stalled.read_through("\r\n"), "200");
    std::this_thread::sleep_for(500ms);
    for (int count = 0; count < 8; ++count)
      CAF_REQUIRE_EQUAL(send(request).status, 200);
  }
}

CAF_TEST(a server that fails its health check gets no requests) {
  const backend_tuning checked{oci::health_check{"HTTP", 0, 50, 30'000, 1, "/healthz", 200},
                               "LEAST_CONNECTIONS"};
  set_endpoints("a", {a.port()}, checked);
  set_endpoints("b", {b.port()}, {oci::health_check{"TCP", free_port(), 50, 30'000, 1}});
  serve({under("/tcp", rule_with({}, "b")), under("/", rule_with({}))});
  CAF_CHECK(eventually([this] { return send({"/tcp"}).status == 503; }));

  set_endpoints("a", {a.port(), b.port()}, checked);
  CHECK_EQUAL(load(), "");
  CAF_CHECK(eventually([this] { return tally({}, 6).contains("b"); }));
  b.health = 500;
  CAF_CHECK(eventually([this] { return tally({}, 6) == counts{{"a", 6}}; }));
}

CAF_TEST(a client keeps its server by its address however the servers were added) {
  const auto choices = [this] {
    std::string servers;
    for (int client = 0; client < 40; ++client)
      servers += send({"/", {"X-Forwarded-For: 198.51.100.1, 192.0.2." + std::to_string(client)}})
                     .header("server");
    return servers;
  };
  set_endpoints("a", {b.port()}, {.algorithm = "IP_HASH"});
  serve({under("/", rule_with({}))});
  set_endpoints("a", {a.port(), b.port()}, {.algorithm = "IP_HASH"});
  CHECK_EQUAL(load(), "");
  const auto before = choices();
  CHECK_CONTAINS(before, "aa");
  CHECK_CONTAINS(before, "bb");
  CHECK_EQUAL(force_reload(), "");
  CHECK_EQUAL(choices(), before);
}

CAF_TEST(a cookie keeps a client with its server while that lasts) {
  const backend_tuning own{
      .cookie = oci::cookie_persistence{"pin", false, false, "shop.test", "/a%20", 9, true, true}};
  set_endpoints("a", {a.port(), b.port()}, own);
  set_endpoints("b", {a.port(), b.port()},
                {.cookie = oci::cookie_persistence{.name = "session", .is_applications = true}});
  serve({under("/application", rule_with({}, "b")), under("/", rule_with({}))});

  const auto first = send({});
  const auto cookie = first.header("set-cookie");
  const auto pair = cookie.substr(0, cookie.find(';'));
  CHECK_EQUAL(cookie, pair + "; Path=/a%20; Domain=shop.test; Max-Age=9; Secure; HttpOnly");
  CHECK_LACKS(pair, "127.0.0.1");
  const call pinned{"/", {"Cookie: other=1; " + pair}};
  CHECK_EQUAL(tally(pinned, 4), counts{{first.header("server"), 4}});
  CHECK_EQUAL(send(pinned).header("set-cookie"), "");
  set_endpoints("a", {first.header("server") == "a" ? b.port() : a.port()}, own);
  CHECK_EQUAL(load(), "");
  CHECK_CONTAINS(send(pinned).header("set-cookie"), "pin=");

  CHECK_EQUAL(send({"/application"}).header("set-cookie"), "");
  const auto login = send({"/application", {"Respond: Set-Cookie: session=1"}});
  const auto both = login.header("set-cookie");
  CHECK_CONTAINS(both, "session=1|X-Oracle-BMC-LBS-Route=");
  CHECK_EQUAL(tally({"/application", {"Cookie: " + both.substr(both.find('|') + 1)}}, 4),
              counts{{login.header("server"), 4}});
}

CAF_TEST(a cookie keeps a client with its Service across a weighted rule) {
  for (const bool is_applications : {false, true}) {
    const backend_tuning sticky{
        .cookie = oci::cookie_persistence{.name = "pin", .is_applications = is_applications}};
    set_endpoints("a", {a.port()}, sticky);
    set_endpoints("b", {b.port()}, sticky);
    serve({under("/", {.backends = {to_service("a"), to_service("b")}})});
    std::set<std::string> first_servers;
    for (int client = 0; client < 2; ++client) {
      const auto first = send({"/", {"Respond: Set-Cookie: pin=1"}});
      const auto cookies = first.header("set-cookie");
      const call pinned{"/", {"Cookie: " + cookies.substr(cookies.find('|') + 1)}};
      CHECK_EQUAL(tally(pinned, 5), counts{{first.header("server"), 5}});
      first_servers.insert(first.header("server"));
    }
    CHECK_EQUAL(first_servers.size(), 2U);
  }
}

CAF_TEST(without fallback the requests of a client fail with its server) {
  auto doomed = std::make_optional<echo_server>("doomed");
  const backend_tuning strict{.cookie = oci::cookie_persistence{"pin", true}};
  set_endpoints("a", {doomed->port()}, strict);
  serve({under("/", rule_with({}))});
  const call pinned{"/", {"Cookie: " + send({}).header("set-cookie")}};
  set_endpoints("a", {doomed->port(), a.port()}, strict);
  CHECK_EQUAL(load(), "");
  doomed.reset();
  CAF_CHECK(eventually([&] { return send(pinned).status == 503; }));
}

CAF_TEST(only an upstream that may use an ExternalName gets its addresses) {
  const auto to_name = [](const std::string& prefix, int number, bool is_external) {
    auto entry = under(prefix, {.backends = {{upstream{.target = {{"shop", "outside"}, number},
                                                       .is_external = is_external}}}});
    entry.route_uid = prefix;
    return entry;
  };
  plan.services[{"shop", "outside"}] = share(service_report{});
  serve({to_name("/allowed", a.port(), true), to_name("/stale", a.port(), false),
         to_name("/admin", metrics_port, true)});
  CHECK_CONTAINS(engine->refusals()["/allowed"], "no IPv4 address");

  service_report resolved;
  resolved.external_addresses = {"127.0.0.1"};
  plan.services[{"shop", "outside"}] = share(resolved);
  CHECK_EQUAL(load(), "");
  CHECK_EQUAL(send({"/allowed"}).header("server"), "a");
  CHECK_EQUAL(send({"/stale"}).status, 503);
  CHECK_EQUAL(send({"/admin"}).status, 500);
  CHECK_EQUAL(keys_of(engine->refusals()), strings{"/admin"});
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace upstreams_suite
