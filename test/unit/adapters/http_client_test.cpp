#define CAF_SUITE http_client
#include "test/unit/support/checks.hpp"

#include "adapters/http/client.hpp"
#include "test/unit/support/loopback.hpp"

namespace http_client_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

struct rig : client_rig {
  http::client client;

  explicit rig(http::client_options options = {}) : client(loop, std::move(options)) {}
  ~rig() { loop.stop(); }

  result<http::response> send(http::request sent) { return wait_for(client.send(std::move(sent))); }
};

http::url parsed(const std::string& text) {
  return value_of(http::url::parse(text));
}

http::request get(const loopback_server& server, const http::tls_options& tls) {
  return {.address = parsed(server.url()), .tls = value_of(http::make_tls_context(tls))};
}

http::request get(const loopback_server& server) {
  return {.address = parsed(server.url())};
}

http::request post(const loopback_server& server) {
  return {.method = "POST", .address = parsed(server.url()), .body = "hello"};
}

} // namespace

CAF_TEST(a URL is taken apart) {
  const auto full = parsed("http://me:p%40ss@Example.COM:8080/a%20b?c=d#e");
  CHECK_EQUAL(full.host_and_port(), "example.com:8080");
  CHECK_EQUAL(full.target, "/a%20b?c=d");
  CHECK_EQUAL(full.credentials, "me:p@ss");
  const auto bare = parsed("https://[fd00::1]");
  CHECK_EQUAL(bare.host, "fd00::1");
  CHECK_EQUAL(bare.host_and_port(), "[fd00::1]:443");
  CHECK_EQUAL(bare.target, "/");
}

CAF_TEST(a name may start like an address) {
  const auto named = parsed("http://me@127.0.0.1.example.com:8090/a");
  CHECK_EQUAL(named.host_and_port(), "127.0.0.1.example.com:8090");
  CHECK_EQUAL(named.authority, "127.0.0.1.example.com:8090");
  CHECK_EQUAL(named.target, "/a");
}

CAF_TEST(a bad URL is refused without being quoted) {
  for (const auto* text : {"", "secret.io", "ftp://secret", "https:///secret", "http://secret:0",
                           "http://secret:65536", "http://secret:99999", "http://secret:80x",
                           "http://[::1]secret", "http://me:secret@a b"})
    CHECK_LACKS(error_of(http::url::parse(text)).message, "secret");
}

CAF_TEST(segments and parameters cannot add to the structure of a URL) {
  CHECK_EQUAL(parsed("https://a.io/base/").below({"a/b?c"}, {{"no", ""}, {"k", "1&x=+"}}).target,
              "/base/a%2Fb%3Fc?k=1%26x%3D%2B");
}

CAF_TEST(NO_PROXY is read as Go programs read it) {
  const struct {
    const char *no_proxy, *url;
    bool is_proxied;
  } cases[] = {
      {"", "https://a.io", true},
      {"", "https://127.0.0.1", false},
      {"", "https://localhost", false},
      {"*", "https://a.io", false},
      {"b.io, A.io", "https://x.a.io", false},
      {"a.io", "https://data.io", true},
      {".a.io", "https://a.io", true},
      {"*.a.io", "https://x.a.io", false},
      {"a.io:443", "https://a.io", false},
      {"a.io:8443", "https://a.io", true},
      {"10.96.0.0/12", "https://10.100.0.1", false},
      {"10.96.0.0/12", "https://10.112.0.1", true},
      {"10.0.0.1", "https://10.0.0.1:6443", false},
      {"0.0.1", "https://10.0.0.1", true},
      {"fd00::/8", "https://[fd00::1]", false},
  };
  for (const auto& [no_proxy, url, is_proxied] : cases) {
    const auto rules = value_of(
        http::proxy_rules::from(only({{"https_proxy", "proxy:3128"}, {"NO_PROXY", no_proxy}})));
    CHECK_EQUAL(rules.proxy_for(parsed(url)).has_value(), is_proxied);
  }
  const auto rejected =
      error_of(http::proxy_rules::from(only({{"HTTPS_PROXY", "socks5://a:pw@b"}})));
  CHECK_CONTAINS(rejected.message, "HTTPS_PROXY");
  CHECK_LACKS(rejected.message, "pw");
}

CAF_TEST(requests share one connection) {
  const loopback_server server{{respond(201, "one", "ETag: 7\r\n"), respond(404, "two")}};
  rig test;
  CHECK_EQUAL(value_of(test.send(post(server))).header("etag"), "7");
  CHECK_EQUAL(value_of(test.send(get(server))).body, "two");
  CHECK_EQUAL(server.connections(), 1U);
  CHECK_EQUAL(server.requests().at(0).body, "hello");
  CHECK_EQUAL("http://" + server.requests().at(0).headers.at("host"), server.url());
}

CAF_TEST(a stream leaves its connection to the next only if it was read to its end) {
  const answer whole{chunked_head + chunk("event") + chunk("")};
  const loopback_server server{{whole, {chunked_head + chunk("event")}, whole}};
  rig test;
  const auto read = [&](const std::shared_ptr<http::stream>& body) {
    return value_of(test.wait_for(run_on(test.client.home(), body->read(5s))));
  };
  auto body = value_of(test.wait_for(test.client.open(get(server)))).body;
  CHECK_EQUAL(read(body), "event");
  CHECK_EQUAL(read(body), "");
  body->close();
  body = value_of(test.wait_for(test.client.open(get(server)))).body;
  CHECK_EQUAL(read(body), "event");
  CHECK_EQUAL(server.connections(), 1U);
  body->close();
  CHECK_EQUAL(value_of(test.send(post(server))).body, "event");
  CHECK_EQUAL(server.connections(), 2U);
}

CAF_TEST(after a stream has fallen silent the next has a new connection) {
  const loopback_server server{{{chunked_head}, respond(200), {chunked_head}}};
  rig test;
  const auto body = value_of(test.wait_for(test.client.open(get(server)))).body;
  value_of(test.send(get(server)));
  CAF_CHECK(
      test.wait_for(run_on(test.client.home(), body->read(50ms))).failed_with(fault::timed_out));
  value_of(test.wait_for(test.client.open(get(server))));
  CHECK_EQUAL(server.connections(), 3U);
}

CAF_TEST(a connection that the server has closed is not used again) {
  const loopback_server server{{{respond(200).bytes, true}, respond(200, "fresh")}};
  rig test;
  value_of(test.send(get(server)));
  server.await_all_closed();
  CHECK_EQUAL(value_of(test.send(post(server))).body, "fresh");
}

CAF_TEST(only a read is sent again when a pooled connection breaks) {
  const loopback_server server{{respond(200), hang_up, respond(200, "again"), hang_up}};
  rig test;
  value_of(test.send(get(server)));
  CHECK_EQUAL(value_of(test.send(get(server))).body, "again");
  CAF_CHECK(may_have_taken_effect(error_of(test.send(post(server)))));
  CHECK_EQUAL(server.request_lines(), strings{"GET /", "GET /", "GET /", "POST /"});
}

CAF_TEST(silence ends at the deadline) {
  for (const auto& stalling : {answer{}, answer{chunked_head + chunk("half")}}) {
    const loopback_server server{{stalling}};
    auto sent = get(server);
    sent.timeout = 500ms;
    CAF_CHECK(rig{}.send(sent).failed_with(fault::timed_out));
  }
}

CAF_TEST(each framing of a body is read) {
  for (const auto& framing : {answer{chunked_head + chunk("a") + chunk("b") + chunk("")},
                              answer{"HTTP/1.0 200 OK\r\n\r\nab", true},
                              answer{"HTTP/1.1 100 Continue\r\n\r\n" + respond(200, "ab").bytes}}) {
    const loopback_server server{{framing}};
    CHECK_EQUAL(value_of(rig{}.send(get(server))).body, "ab");
  }
  const loopback_server server{{{"HTTP/1.1 204 No Content\r\n\r\n"}}};
  CHECK_EQUAL(value_of(rig{}.send(post(server))).status, 204);
}

CAF_TEST(a cut or garbled response is a failure) {
  for (const auto& bytes :
       strings{"HTTP/1.1 200", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n[]",
               chunked_head + chunk("[]"), chunked_head + "zz\r\n", "SSH-2.0-server\r\n\r\n"}) {
    const loopback_server server{{{bytes, true}}};
    CAF_CHECK(rig{}.send(get(server)).failed_with(fault::unavailable));
  }
}

CAF_TEST(a body past the limit is refused by name) {
  const loopback_server server{
      {respond(200, "1234"), {chunked_head + chunk("12345") + chunk("")}, respond(200, "12345")}};
  rig test{{.largest_body = 4}};
  CHECK_EQUAL(value_of(test.send(post(server))).body, "1234");
  CHECK_CONTAINS(error_of(test.send(post(server))).message, "limit of 4 bytes");
  CHECK_CONTAINS(error_of(test.send(post(server))).message, "limit of 4 bytes");
}

CAF_TEST(a header with a line break is never sent) {
  const loopback_server server{{respond(200)}};
  auto sent = get(server);
  sent.headers["authorization"] = "secret\r\nx-other: 1";
  CHECK_LACKS(error_of(rig{}.send(sent)).message, "secret");
  CHECK_EQUAL(server.request_lines(), strings{});
}

CAF_TEST(a write whose permit lapses while it waits is never sent) {
  loopback_server server{{{.held_back = respond(200).bytes}, respond(200), respond(200)}};
  rig test{{.most_at_once = 1}};
  auto ahead = test.client.send(get(server));
  auto write = post(server);
  write.permit = test.permit();
  auto waiting = test.client.send(write);
  server.await_requests(1);
  test.fence->resign();
  test.fence->lead_until(instant::max());
  server.proceed();
  value_of(test.wait_for(ahead));
  CAF_CHECK(test.wait_for(waiting).failed_with(fault::not_leader));
  CHECK_EQUAL(server.request_lines(), strings{"GET /"});
  write.permit = test.permit();
  CAF_CHECK(test.send(write));
}

CAF_TEST(a server must be trusted and bear the expected name) {
  const auto by_address = self_signed();
  const auto by_name = self_signed("DNS:api.invalid");
  const struct {
    pem_pair server;
    http::tls_options client;
    bool want;
  } cases[] = {
      {by_address, {by_address.certificate}, true},
      {by_address, {self_signed().certificate}, false},
      {by_address, {}, false},
      {by_name, {by_name.certificate}, false},
      {by_name, {.trusted_certificates = by_name.certificate, .server_name = "api.invalid"}, true},
      {by_name, {.trusted_certificates = by_name.certificate, .server_name = "x.invalid"}, false},
      {by_name, {.skips_verification = true}, true},
  };
  for (const auto& [identity, tls, want] : cases) {
    const loopback_server server{{respond(200)}, {identity}};
    const auto outcome = rig{}.send(get(server, tls));
    CHECK_EQUAL(server.requests().size(), want ? 1U : 0U);
    CAF_CHECK(want ? static_cast<bool>(outcome) : outcome.failed_with(fault::unreachable));
    if (!outcome)
      CHECK_CONTAINS(outcome.error().message, "certificate is not trusted");
  }
}

CAF_TEST(a client certificate is presented and its connection is not lent to others) {
  const auto theirs = self_signed();
  const auto ours = self_signed("DNS:client.invalid");
  const loopback_server server{{respond(200), respond(200)}, {theirs, ours.certificate}};
  rig test;
  CAF_CHECK(test.send(get(server, {theirs.certificate, ours.certificate, ours.key})));
  CAF_CHECK(!test.send(get(server, {theirs.certificate})));
}

CAF_TEST(unusable certificates and keys are refused at once) {
  const auto pair = self_signed();
  const struct {
    http::tls_options tls;
    const char* want;
  } cases[] = {
      {{"garbage"}, "certificate authority"},
      {{"", "garbage", pair.key}, "client certificate"},
      {{"", pair.certificate, self_signed().key}, "client key"},
      {{"", pair.certificate, rsa_key()}, "client key"},
      {{"", pair.certificate, rsa_key("phrase")}, "client key"},
  };
  for (const auto& [tls, want] : cases) {
    const auto made = http::make_tls_context(tls);
    CHECK_CONTAINS(made ? "" : made.error().message, want);
  }
}

CAF_TEST(a proxy is asked for a tunnel and alone sees its password) {
  const auto identity = self_signed("DNS:api.invalid");
  const loopback_server proxy{
      {{respond(407).bytes, true}, {"HTTP/1.1 200 Established\r\n\r\n"}, respond(200, "through")},
      {.tls = identity, .is_proxy = true}};
  rig test{{value_of(http::proxy_rules::through("me:pw@" + parsed(proxy.url()).authority))}};
  auto sent = get(proxy, {identity.certificate});
  sent.address = parsed("https://api.invalid/path");
  CHECK_CONTAINS(error_of(test.send(sent)).message, "the proxy answered 407");
  CHECK_EQUAL(value_of(test.send(sent)).body, "through");
  CHECK_EQUAL(proxy.request_lines(),
              strings{"CONNECT api.invalid:443", "CONNECT api.invalid:443", "GET /path"});
  CHECK_EQUAL(proxy.requests().at(1).headers.at("proxy-authorization"), "Basic bWU6cHc=");
  CAF_CHECK(!proxy.requests().at(2).headers.contains("proxy-authorization"));
}

} // namespace http_client_suite
