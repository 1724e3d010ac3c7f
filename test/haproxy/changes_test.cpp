#define CAF_SUITE changes

#include "adapters/haproxy/capacity.hpp"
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

bool has_ended(int process) {
  const auto status = read_file("/proc/" + std::to_string(process) + "/stat");
  return !status || has_text{}(*status, ") Z ");
}

struct fixture : rig {
  fixture() { serve({under("/", labelled("first"))}); }

  void hold(connection& link) {
    link.send(held.text());
    CAF_REQUIRE(eventually([this] { return a.held() == 1; }));
  }

  /// The answers that requests got meanwhile, on new connections and on kept ones.
  std::set<std::string> under_traffic(const std::function<void()>& act) const {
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
    act();
    is_over = true;
    auto answers = on_new_connections.get();
    answers.merge(on_kept_connections.get());
    return answers;
  }

  std::size_t server_count() const {
    // Two lines come before the servers.
    return split(ask_worker("show servers state upstream.0"), "\n").size() - 2;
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
  CHECK_EQUAL(force_reload(), "");
  CAF_CHECK(engine->checks_of({{"shop", "a"}}) == wanted);
}

CAF_TEST(the checks follow a pod that fails and recovers with no new plan) {
  set_endpoints("a", {a.port()}, {oci::health_check{"HTTP", 0, 1'000, 500, 1, "/healthz", 200}});
  CHECK_EQUAL(load(), "");
  const auto comes_to = [&](health_state wanted) {
    return eventually([&] {
      const auto checks = engine->checks_of({{"shop", "a"}});
      return find_or_empty(checks, {{"shop", "a"}, 80}).of({{"127.0.0.1", a.port()}}) == wanted;
    });
  };
  CAF_CHECK(comes_to(health_state::healthy));
  a.health = 500;
  CAF_CHECK(comes_to(health_state::unhealthy));
  CHECK_EQUAL(force_reload(), "");
  a.health = 200;
  CAF_CHECK(comes_to(health_state::healthy));
}

CAF_TEST(no edit of routes or Services starts a worker or cuts a connection) {
  connection in_flight{port, true};
  hold(in_flight);
  connection tunnel{port, true};
  CHECK_EQUAL(tunnel.exchange(upgrade.text()).status, 101);
  const auto before = processes();
  const translator other{*this};
  const std::vector<backend_tuning> tunings{
      {},
      {oci::health_check{"HTTP", 0, 10'000, 3'000, 1, "/healthz", 200}, "LEAST_CONNECTIONS"},
      {.algorithm = "IP_HASH", .cookie = oci::cookie_persistence{"pin"}}};
  const auto answers = under_traffic([&] {
    for (std::size_t round = 0; round < 30; ++round) {
      const auto name = std::to_string(round);
      const bool has_tls = round % 2 == 0;
      set_endpoints(name, {has_tls ? other.tls_port : b.port()}, tunings[round % 3]);
      auto edited = to_upstream(
          "/", name, false,
          has_tls ? std::optional{proxy_trust{other.keys.certificate, "a.test"}} : std::nullopt);
      edited.match = {"/" + name + "/[a-z]+", match_type::regular_expression};
      serve({edited, under("/", labelled(name))});
      CHECK_EQUAL(send({"/" + name + "/x"}).header("server"), has_tls ? "a" : "b");
      CHECK_EQUAL(send({}).header("rule"), name);
    }
  });
  CHECK_EQUAL(answers, std::set<std::string>{"a"});
  CHECK_EQUAL(processes(), before);
  CAF_CHECK(echoes(tunnel));
  a.release();
  CHECK_EQUAL(in_flight.receive().status, 200);
}

CAF_TEST(what an edit leaves unused is removed and its sections serve again) {
  const auto held_records = [this] {
    return split(ask_worker("show map records.map"), "\n").size();
  };
  const auto at_first = held_records();
  serve({under("/b", rule_with({}, "b")), under("/", labelled("first"))});
  const auto section = ask_worker("show servers state upstream.1");
  CHECK_CONTAINS(section, "shop_b_80");
  serve({under("/", labelled("first"))});
  CAF_CHECK(eventually([&] { return held_records() == at_first; }));
  CAF_CHECK(eventually([&] { return !has_text{}(ask_worker("show servers state"), "shop_b_80"); }));

  set_endpoints("c", {b.port()});
  serve({under("/c", rule_with({}, "c")), under("/", labelled("first"))});
  CHECK_CONTAINS(ask_worker("show servers state upstream.1"), "shop_c_80");
  CHECK_EQUAL(send({"/c"}).header("server"), "b");
}

CAF_TEST(a server is not deleted while a slow client still has its response) {
  // Some of these sizes fit in the buffers, so that the stream outlasts the server's connection.
  std::vector<proxy_entry> entries{under("/unused", rule_with({}, "b"))};
  for (int size = 60'000; size <= 500'000; size += 20'000) {
    set_endpoints(std::to_string(size), {a.port()});
    entries.push_back(under(fmt::format("/{}", size), rule_with({}, std::to_string(size))));
  }
  serve(entries);
  std::list<connection> slow;
  for (const auto& entry : entries | std::views::drop(1)) {
    const auto& path = entry.match.path;
    slow.emplace_back(port, true).send(call{path, {"Size: " + path.substr(1)}}.text());
    CHECK_CONTAINS(slow.back().read_through("\r\n"), "200");
  }
  plan.services.clear();
  CHECK_EQUAL(load(), "");
  set_endpoints("b", {b.port()});
  CHECK_EQUAL(load(), "");
  plan.services.clear();
  CHECK_EQUAL(load(), "");
  CAF_REQUIRE(
      eventually([this] { return !has_text{}(ask_worker("show servers state"), "shop_b_80"); }));
  const auto servers = ask_worker("show servers state");
  for (const auto& field : split(ask_worker("show sess"), " \n"))
    if (field.starts_with("be=upstream"))
      CAF_CHECK(has_text{}(servers, " " + field.substr(3) + " "));
}

CAF_TEST(a renewed certificate needs no reload) {
  set_certificate("renewed.test");
  CAF_CHECK(eventually([this] { return connection{port, true}.has_peer_named("renewed.test"); }));
  CHECK_EQUAL(reloads(), 1);
}

CAF_TEST(policies that need a reload share one and their routes serve meanwhile) {
  b.health = 204;
  for (const int timeout_ms : {4'000, 5'000, 6'000}) {
    set_endpoints("b", {a.port(), b.port()},
                  {oci::health_check{"HTTP", 0, 10'000, timeout_ms, 1, "/healthz", 204}});
    serve({under("/", rule_with({}, "b"))});
    CHECK_EQUAL(send({}).status, 200);
  }
  CAF_CHECK(eventually([this] { return tally({}, 6) == counts{{"b", 6}}; }));
  // On a slow machine the time between reloads may pass during the edits.
  CAF_CHECK_LESS_OR_EQUAL(reloads(), 3);
}

CAF_TEST(authorities too large for the runtime API come by a reload) {
  const translator other{*this};
  auto bundle = other.keys.certificate;
  while (bundle.size() < 100'000)
    bundle += self_signed().certificate;
  set_endpoints("tls", {other.tls_port});
  serve({to_upstream("/", "tls", false, proxy_trust{bundle, "a.test"})});
  CHECK_EQUAL(send({}).status, 200);
  CHECK_EQUAL(reloads(), 2);
}

CAF_TEST(what HAProxy refuses fails its own route and no other) {
  const backend_tuning absurd{oci::health_check{"TCP", 0, 0, 3'000, 1}};
  auto spoilt = under("/spoilt", rule_with({}, "b"));
  spoilt.route_uid = "spoilt";
  rig newcomer;
  for (rig* proxy : std::vector<rig*>{this, &newcomer}) {
    proxy->set_endpoints("b", {b.port()}, absurd);
    proxy->serve({spoilt, under("/", labelled("second"))});
    CHECK_EQUAL(proxy->send({}).header("rule"), "second");
    CHECK_EQUAL(proxy->send({"/spoilt"}).status, 500);
    CHECK_EQUAL(proxy->engine->refusals().size(), 1U);
    CHECK_CONTAINS(proxy->engine->refusals()["spoilt"],
                   "port 80 of Service shop/b: HAProxy refuses it: invalid value 0 for argument");

    proxy->set_endpoints("b", {b.port()});
    CHECK_EQUAL(proxy->load(), "");
    CHECK_EQUAL(proxy->send({"/spoilt"}).status, 200);
    CAF_CHECK(proxy->engine->refusals().empty());
    CHECK_EQUAL(proxy->reloads(), 1);
  }
}

CAF_TEST(a thousand routes to more Services than there are spare sections take one reload) {
  std::vector<proxy_entry> entries;
  for (int route = 0; route < 1000; ++route) {
    const auto name = std::to_string(route);
    const auto service = std::to_string(route % 300);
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
  const auto answers = under_traffic([this] {
    for (int round = 0; round < 6; ++round)
      CHECK_EQUAL(force_reload(), "");
  });
  CHECK_EQUAL(answers, std::set<std::string>{"a"});
  CHECK_EQUAL(reloads(), 7);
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
  CHECK_EQUAL(force_reload(), "");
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

CAF_TEST(a reload waits for room and no worker is ended to make it) {
  rig small{2, std::size_t{256} << 20U};
  small.serve({under("/", labelled("first"))});
  std::list<connection> tunnels;
  for (int round = 0; round < 3; ++round) {
    CHECK_EQUAL(tunnels.emplace_back(small.port, true).exchange(upgrade.text()).status, 101);
    CHECK_EQUAL(small.force_reload().empty(), round < 2);
  }
  CHECK_EQUAL(small.seen->count("troupe_fallback_old_workers"), 2);
  const auto info = small.ask_worker("show info");
  CAF_CHECK_LESS(std::stoul(info.substr(info.find("\nMaxconn: ") + 10)),
                 haproxy::capacity_within({.memory_limit = std::size_t{256} << 20U}).connections);
  auto waiting = under("/", rule_with({}, "b"));
  waiting.route_uid = "waiting";
  small.set_endpoints("b", {b.port()}, {oci::health_check{"TCP", 0, 10'000, 7'000, 1}});
  small.set_table("lb", {{80, {.entries = {waiting}}}});
  CHECK_CONTAINS(small.load(), "waits for an old worker");
  CHECK_EQUAL(small.send({}).header("server"), "b");
  CHECK_CONTAINS(small.engine->refusals()["waiting"], "waits for an old worker");
  CAF_CHECK(std::ranges::all_of(tunnels, echoes));

  tunnels.pop_front();
  CAF_CHECK(eventually([&] { return small.load().empty(); }));
  CAF_CHECK(small.engine->refusals().empty());
  CAF_CHECK(std::ranges::all_of(tunnels, echoes));
}

CAF_TEST(a policy cannot use up the room for passing a port through) {
  rig small{2, std::size_t{512} << 20U};
  auto tuned = under("/", labelled("first"));
  tuned.route_uid = "tuned";
  small.serve({tuned});
  std::list<connection> tunnels;
  for (int round = 0; round < 2; ++round) {
    CHECK_EQUAL(tunnels.emplace_back(small.port, true).exchange(upgrade.text()).status, 101);
    CHECK_EQUAL(small.force_reload(), "");
  }
  small.set_endpoints("a", {a.port()}, {oci::health_check{"TCP", 0, 10'000, 7'000, 1}});
  CHECK_EQUAL(small.load(), "");
  CHECK_CONTAINS(small.engine->refusals()["tuned"], "waits for an old worker");
  CHECK_EQUAL(small.force_reload(), "");
  CAF_CHECK(small.engine->refusals().empty());
}

CAF_TEST(draining refuses connections and waits for requests) {
  connection idle{port, true};
  CHECK_EQUAL(idle.exchange(call{}.text()).status, 200);
  CHECK_EQUAL(force_reload(), "");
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
  CHECK_EQUAL(force_reload(), "");
  const auto all = processes();
  CHECK_EQUAL(all.size(), 3U);
  engine.reset();
  CAF_CHECK(eventually([&all] { return std::ranges::all_of(all, has_ended); }));
  CAF_CHECK(!has_died);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace changes_suite
