#define CAF_SUITE changes

#include "adapters/system/system.hpp"
#include "messages/kinds/pod.hpp"
#include "test/haproxy/support/rig.hpp"
#include "test/unit/support/checks.hpp"

#include <csignal>
#include <fmt/core.h>
#include <future>

namespace changes_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

using counts = std::map<std::string, int>;

/// Its connection to the server is not kept, for HAProxy would take 15 s to let go of it.
const call held{"/", {"Hold: yes", "Respond: Connection: close"}};
const call upgrade{"/",
                   {"Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13",
                    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=="}};

bool has_ended(int process) {
  const auto status = read_file("/proc/" + std::to_string(process) + "/stat");
  return !status || has_text{}(*status, ") Z ");
}

bool echoes(connection& tunnel) {
  tunnel.send("ping\n");
  return tunnel.read_through("\n") == "ping\n";
}

struct fixture : rig {
  fixture() { serve({under("/", labelled("first"))}); }

  void hold(connection& link) {
    link.send(held.text());
    CAF_REQUIRE(eventually([this] { return a.held() == 1; }));
  }

  std::size_t server_count() const {
    // Two lines come before the servers.
    return split(ask_worker("show servers state shop_a_80"), "\n").size() - 2;
  }
};

} // namespace

CAF_TEST(nothing listens before the first plan that can be served) {
  rig proxy;
  proxy.folder.write("tls.key", "");
  CHECK_CONTAINS(proxy.load(), "certificate is unusable");
  CHECK_EQUAL(proxy.send({}).status, 0);
  proxy.set_certificate("proxy.test");
  CHECK_EQUAL(proxy.load(), "");
  CHECK_EQUAL(proxy.send({}).status, 404);
}

CAF_TEST(a node with more cores than HAProxy can use still serves) {
  const rig proxy{200};
  CHECK_EQUAL(proxy.load(), "");
  CHECK_EQUAL(proxy.send({}).status, 404);
}

CAF_TEST_FIXTURE_SCOPE(changes_tests, fixture)

CAF_TEST(a plan that says the same does nothing) {
  CHECK_EQUAL(load(), "");
  serve({under("/", labelled("first"))});
  CHECK_EQUAL(reloads(), 1);
  CHECK_EQUAL(seen->count("troupe_fallback_endpoint_updates_total"), 0);
}

CAF_TEST(endpoints change without a reload and let requests finish) {
  connection in_flight{port, true};
  hold(in_flight);
  // Nothing listens at these, and no request is sent while they are the endpoints.
  service_report many;
  for (int index = 0; index < 500; ++index)
    many.ready[80].insert({fmt::format("127.9.{}.{}", index / 250, 1 + (index % 250)), a.port()});
  plan.services[{"shop", "a"}] = share(many);
  CHECK_EQUAL(load(), "");
  for (const auto& ports : {std::vector{a.port()}, {}, {b.port()}}) {
    set_endpoints("a", ports);
    CHECK_EQUAL(load(), "");
  }
  CHECK_EQUAL(tally({}, 4), counts{{"b", 4}});
  CAF_CHECK(eventually([this] { return server_count() == 2; }));
  a.release();
  CHECK_EQUAL(in_flight.receive().header("server"), "a");
  CAF_CHECK(eventually([this] { return server_count() == 1; }));

  set_endpoints("a", {a.port(), b.port()});
  CHECK_EQUAL(load(), "");
  CHECK_EQUAL(tally({}, 4), counts{{"a", 2}, {"b", 2}});
  CHECK_EQUAL(reloads(), 1);
  CHECK_EQUAL(seen->count("troupe_fallback_endpoint_updates_total"), 1005);
}

CAF_TEST(the checks say which pods it reaches) {
  const int closed = free_port();
  set_endpoints("a", {a.port(), closed});
  CHECK_EQUAL(load(), "");
  const checks_by_port wanted{
      {{{"shop", "a"}, 80}, {{{"127.0.0.1", a.port()}}, {{"127.0.0.1", closed}}}}};
  CAF_CHECK(eventually([&] { return engine->checks_of({{"shop", "a"}}) == wanted; }));
  CAF_CHECK(engine->checks_of({{"shop", "b"}}).empty());

  // A new worker has checked nothing yet.
  auto ports = plan.tables.at("lb")->ports;
  ports[81] = ports.at(80);
  set_table("lb", ports);
  CHECK_EQUAL(load(), "");
  CAF_CHECK(engine->checks_of({{"shop", "a"}}) == wanted);
}

CAF_TEST(a stream of reloads does not hide a pod that has stopped answering) {
  set_endpoints("a", {a.port()}, {oci::health_check{"HTTP", 0, 10'000, 2'000, 1, "/healthz", 200}});
  CHECK_EQUAL(load(), "");
  const auto results = [this] { return engine->checks_of({{"shop", "a"}})[{{"shop", "a"}, 80}]; };
  CAF_REQUIRE(eventually([&] { return !results().passing.empty(); }));

  a.health = echo_server::no_answer;
  int version = 0;
  CAF_CHECK(eventually([&] {
    if (!engine->has_overdue_checks())
      serve({under("/", labelled(std::to_string(++version)))});
    return !results().failing.empty();
  }));
  CAF_CHECK(eventually([this] { return !engine->has_overdue_checks(); }));
}

CAF_TEST(a bad configuration leaves the last good one serving with new endpoints) {
  set_table("lb", {{80, {.entries = {{.match = {"(", match_type::regular_expression}}}}}});
  set_endpoints("a", {b.port()});
  CHECK_CONTAINS(load(), "regex '(' is invalid");
  CHECK_EQUAL(send({}).header("rule"), "first");
  CHECK_EQUAL(send({}).header("server"), "b");
  CHECK_CONTAINS(load(), "is invalid");
  CHECK_EQUAL(seen->count("troupe_fallback_reloads_total failure"), 2);

  set_certificate("renewed.test");
  CAF_CHECK(eventually([this] { return connection{port, true}.has_peer_named("renewed.test"); }));
  CHECK_EQUAL(send({}).header("server"), "b");
  serve({under("/", labelled("mended"))});
  CHECK_EQUAL(send({}).header("rule"), "mended");
}

CAF_TEST(a thousand routes to 200 Services take one reload) {
  std::vector<proxy_entry> entries;
  for (int route = 0; route < 1000; ++route) {
    const auto name = std::to_string(route);
    const auto service = std::to_string(route % 200);
    set_endpoints(service, {a.port(), b.port()});
    entries.push_back({name + ".test",
                       {.path = "/" + name, .method = route % 2 == 0 ? "GET" : ""},
                       rule_with({url_rewrite{.path = path_change{"/to/" + name}}}, service)});
  }
  serve(entries);
  CHECK_EQUAL(reloads(), 2);
  for (const std::string name : {"0", "501", "998", "999"})
    CHECK_EQUAL(send({.target = "/" + name, .host = name + ".test"}).echoed_target(),
                "/to/" + name);
  CHECK_EQUAL(send({.target = "/1", .host = "2.test"}).status, 404);
}

CAF_TEST(reloads fail no request) {
  connection in_flight{port, true};
  hold(in_flight);
  connection tunnel{port, true};
  CHECK_EQUAL(tunnel.exchange(upgrade.text()).status, 101);
  std::atomic<bool> is_over = false;
  const auto traffic = [&](int requests_per_connection) {
    std::set<std::string> answers;
    while (!is_over)
      for (const auto& [answer, count] : tally({}, requests_per_connection))
        answers.insert(answer);
    return answers;
  };
  auto on_new_connections = std::async(std::launch::async, traffic, 1);
  auto on_kept_connections = std::async(std::launch::async, traffic, 500);
  for (int round = 0; round < 8; ++round) {
    serve({under("/", labelled(std::to_string(round)))});
    CHECK_EQUAL(send({}).header("rule"), std::to_string(round));
  }
  is_over = true;
  CHECK_EQUAL(on_new_connections.get(), std::set<std::string>{"a"});
  CHECK_EQUAL(on_kept_connections.get(), std::set<std::string>{"a"});
  CAF_CHECK(echoes(tunnel));
  a.release();
  CHECK_EQUAL(in_flight.receive().status, 200);
}

CAF_TEST(a connection that was idle through a reload is served by the new plan) {
  const translator other{*this};
  connection plain{port, true};
  connection upgraded{port, true};
  connection by_http2{other.client_port, false};
  for (auto* link : {&plain, &upgraded, &by_http2})
    CHECK_EQUAL(link->exchange(call{}.text()).header("rule"), "first");
  serve({under("/", labelled("second"))});
  set_endpoints("a", {b.port()});
  CHECK_EQUAL(load(), "");

  for (auto* link : {&plain, &by_http2}) {
    const auto answer = link->exchange(call{}.text());
    CHECK_EQUAL(answer.header("rule") + " " + answer.header("server"), "second b");
  }
  CHECK_EQUAL(upgraded.exchange(upgrade.text()).header("rule"), "second");
  CAF_CHECK(echoes(upgraded));
}

CAF_TEST(old workers are few and the idle ones go first) {
  connection in_flight{port, true};
  hold(in_flight);
  std::list<connection> idle;
  for (int round = 0; round < 22; ++round) {
    serve({under("/", labelled(std::to_string(round)))});
    CHECK_EQUAL(idle.emplace_back(port, true).exchange(call{}.text()).status, 200);
  }
  // The master, the worker, the one that it has just replaced, and 16 more.
  CAF_CHECK(eventually([this] { return processes().size() == 19; }));
  a.release();
  CHECK_EQUAL(in_flight.receive().status, 200);
  CAF_CHECK(!has_died);
}

CAF_TEST(draining refuses connections and waits for requests) {
  connection idle{port, true};
  CHECK_EQUAL(idle.exchange(call{}.text()).status, 200);
  serve({under("/", labelled("second"))});
  connection in_flight{port, true};
  hold(in_flight);
  connection idle_to_the_end{port, true};
  CHECK_EQUAL(idle_to_the_end.exchange(call{}.text()).status, 200);

  auto drained = std::async(std::launch::async, [this] { engine->drain(1h); });
  CAF_CHECK(eventually([this] { return send({}).status == 0; }));
  CHECK_EQUAL(idle.exchange(call{}.text()).status, 200);
  CAF_CHECK(drained.wait_for(500ms) == std::future_status::timeout);
  a.release();
  drained.get();
  engine.reset();
  CHECK_EQUAL(in_flight.receive().status, 200);
  CAF_CHECK(!has_died);
}

CAF_TEST(the death of the worker is fatal) {
  kill(processes().at(1), SIGKILL);
  CAF_CHECK(eventually([this] { return has_died.load(); }));
  CHECK_CONTAINS(load(), "has stopped");
}

CAF_TEST(HAProxy ends with the engine) {
  connection in_flight{port, true};
  hold(in_flight);
  serve({under("/", labelled("second"))});
  const auto all = processes();
  CHECK_EQUAL(all.size(), 3U);
  engine.reset();
  CAF_CHECK(eventually([&all] { return std::ranges::all_of(all, has_ended); }));
  CAF_CHECK(!has_died);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace changes_suite
