#define CAF_SUITE console

#include "adapters/console/console.hpp"
#include "adapters/json/reader.hpp"
#include "messages/route/reason.hpp"
#include "test/actors/proxied_shop.hpp"
#include "test/unit/support/checks.hpp"

#include <span>

namespace console_suite {

using namespace troupe;
using namespace troupe::test;
using namespace troupe::testing;

namespace {

struct silent_logger final : logger {
  void write(const log_entry& /*entry*/) override {}
};

/// No answer here has to wait.
struct idle_executor final : executor {
  void post(std::function<void()> /*work*/) override {}
  void post_after(duration /*delay*/, std::function<void()> /*work*/) override {}
};

template <class Shop>
struct with_console : Shop {
  using Shop::replicas;
  using Shop::time;

  http::response ask(const std::string& method, const std::string& target, std::size_t of = 0) {
    console::service served{
        replicas.at(of)->tree(),
        {.allows_actions = true,
         .describe_self = [&] { return replica_facts{replicas.at(of)->name}; },
         .replica_list = [] { return std::vector<replica_facts>{}; },
         .log = std::make_shared<silent_logger>(),
         .wall_clock = [this] { return time.wall_clock(); },
         .ask_proxy =
             [this](const oci::backend& pod, const route_name& route) {
               asked.push_back(route.kind + " " + to_string(route.key));
               return reply<route_traffic>{
                   find_or(answers, pod.address, failure{fault::unavailable, "it is silent"})};
             }}};
    const auto [path, query] = http::split_target(target);
    auto answer = served.answer({method, path, query, {{"host", host}}});
    answer.start(std::make_shared<idle_executor>(), nullptr);
    return answer.take();
  }

  json::view get(const std::string& target, std::size_t of = 0) {
    const auto answer = ask("GET", target, of);
    CAF_REQUIRE_EQUAL(answer.status, 200);
    return kept.emplace_back(value_of(json::document::parse(answer.body))).root();
  }

  static strings column(json::view rows, const char* field) {
    return rows.each([&](json::view row) { return row[field].text(); });
  }

  strings attention() {
    return get("/api/overview")["attention"].each(
        [](json::view each) { return each["actor"].text() + ": " + each["text"].text(); });
  }

  /// What queued each reconcile in the timeline.
  strings causes(const std::string& actor) {
    strings all;
    for (const auto& reconcile : get("/api/actors/" + actor)["timeline"].items())
      append(all, column(reconcile["triggers"], "cause"));
    return all;
  }

  void cut_api_server() {
    this->wire.decide = [](const call& sent) {
      return sent.server == "kubernetes" ? refused(fault::unavailable, "it is cut") : fate{};
    };
  }

  std::vector<json::document> kept;
  std::string host = "localhost";
  /// What each pod of the proxy says, by its address, and the routes that any was asked about.
  std::map<std::string, result<route_traffic>> answers;
  strings asked;
};

using watched_shop = with_console<adopted_shop>;

struct watched_proxy : with_console<proxied_shop> {
  /// The proxy's pods come first among the replicas.
  json::view read(const std::string& target) { return get(target, replicas.size() - 1); }
  json::view traffic() { return read("/api/traffic/HTTPRoute/shop/cart"); }

  /// Each as "ROUTE SERVER STATE".
  strings rule_states() {
    return read("/api/load-balancers/" + id)["rules"].each([](json::view each) {
      return each["route"].text() + " " + each["servedBy"].text() + " " + each["state"].text();
    });
  }
};

} // namespace

CAF_TEST(a deep mailbox is growing only while it grows) {
  console::mailbox_watch watch;
  wall_time now{1h};
  const auto concerns_at = [&](std::int64_t depth) {
    const std::vector<actor_facts> actors{
        {.id = "a", .state = actor_state::idle, .mailbox = depth}};
    watch.look_at(actors, now += 1s);
    const auto found = console::concerns_among(actors, watch, now);
    return found.empty() ? "" : found.front().text;
  };
  CHECK_EQUAL(concerns_at(99), "");
  CHECK_EQUAL(concerns_at(150), "mailbox growing: 150 messages are waiting");
  CHECK_EQUAL(concerns_at(300), "mailbox growing: 300 messages are waiting");
  CHECK_EQUAL(concerns_at(200), "mailbox deep: 200 messages are waiting");
}

CAF_TEST_FIXTURE_SCOPE(console_tests, watched_shop)

CAF_TEST(a healthy shop needs no attention) {
  go_live();
  CHECK_EQUAL(attention(), strings{});
}

CAF_TEST(attention names who is waited for and why) {
  go_live();
  wire.disturb("list Service", refused(fault::denied, "no services for you"), 1000);
  restart();
  run_for(3min);
  const auto lines = attention();
  CHECK_CONTAINS(lines.at(0),
                 "Watcher/Service: failing, and will try again: Injected: no services");
  CHECK_EQUAL(lines.at(1), "HTTPRoute/shop/cart: one reconcile has been running for 2 minutes");
  CHECK_EQUAL(lines.at(2), "LoadBalancer/" + id + ": waiting for route shop/cart to report");

  const auto waiting = get("/api/load-balancers/" + id);
  CHECK_EQUAL(waiting["waitingFor"].text(), "route shop/cart");
  CAF_CHECK(!waiting["desired"]);
  CHECK_CONTAINS(get("/api/explain?url=a/cart")["notes"].texts().at(0),
                 "waiting for route shop/cart");
}

CAF_TEST(attention counts the crashes behind a quarantine) {
  go_live();
  crashes = [](const auto&, const auto& actor) { return actor == "HTTPRoute/shop/cart"; };
  kubernetes.touch<http_route>(key("cart"), [](auto&) {});
  run_for(1min);
  CHECK_CONTAINS(attention().at(0), "HTTPRoute/shop/cart: quarantined after 5 crashes: ");
}

CAF_TEST(attention gives the cause of a dead route and not its echo) {
  go_live();
  add_route("lost", "web", "nothing");
  add_route("orphan", "nowhere", "cart");
  run_for(1min);
  CHECK_EQUAL(attention(),
              strings{"HTTPRoute/shop/lost: ResolvedRefs is False for Gateway shop/web "
                      "(BackendNotFound): Service shop/nothing does not exist",
                      "HTTPRoute/shop/orphan: waiting for Gateway shop/nowhere to exist"});
}

CAF_TEST(the queue foretells the writes that follow) {
  go_live();
  add_route("first", "web", "cart");
  run_for(5s);
  add_service("pay");
  for (const auto* name : {"a", "b", "c"})
    add_route(name, "web", "pay");
  run_for(1s);

  const auto busy = get("/api/load-balancers/" + id);
  CHECK_EQUAL(busy["inFlight"]["description"].text(), policy_update);
  CAF_CHECK(!busy["inFlight"]["workRequest"].text().empty());
  mark = wire.calls.size();
  run_for(2min);
  CHECK_EQUAL(column(busy["queue"], "description"), writes());
  CHECK_EQUAL(writes(), strings{"create backend set " + set_of("pay"), policy_update});

  const auto settled = get("/api/load-balancers/" + id);
  CAF_CHECK(!settled["inFlight"]);
  CAF_CHECK(settled["queue"].items().empty());
  CHECK_EQUAL(settled["batches"].items().at(0)["changes"].integer(), 3);
  CHECK_EQUAL(column(settled["parts"], "state"), strings(6, "inSync"));
}

CAF_TEST(what arrives during a write shows in the queue at once) {
  go_live();
  add_route("first", "web", "cart");
  run_for(5s);
  scale("cart", 3);
  run_for(1s);
  CHECK_EQUAL(column(get("/api/load-balancers/" + id)["queue"], "description"),
              strings{"update backend set " + set_of("cart")});
}

CAF_TEST(reading sends no message and makes no call) {
  go_live();
  const auto calls = wire.calls.size();
  for (const auto& actor : column(get("/api/actors"), "id"))
    get("/api/actors/" + actor);
  get("/api/overview");
  get("/api/load-balancers/" + id);
  get("/api/explain?url=a/cart");
  for (const auto& actor : replicas.front()->tree().actors().all())
    CHECK_EQUAL(actor.mailbox, 0);
  CHECK_EQUAL(wire.calls.size(), calls);
}

CAF_TEST(a standby explains from the cluster alone) {
  go_live();
  start();
  run_for(1min);
  const auto told = get("/api/explain?url=a/cart", 1);
  CHECK_EQUAL(told["route"].text(), "shop/cart");
  CHECK_CONTAINS(told["notes"].texts().at(0), "has not read OCI");
  CAF_CHECK(get("/api/explain?url=a/cart")["notes"].items().empty());
  CHECK_EQUAL(column(get("/api/load-balancers/" + id, 1)["parts"], "state"), strings(5, "unknown"));
}

CAF_TEST(reconcile now repairs drift before the interval is up) {
  drift_interval = 0s;
  go_live();
  oci.tamper(id, [](oci::load_balancer& changed) { changed.config.listeners.clear(); });
  run_for(10min);
  CHECK_EQUAL(writes(), strings{});
  CHECK_EQUAL(ask("POST", "/api/actors/LoadBalancer/" + id + "/reconcile").status, 202);
  run_for(1min);
  CHECK_EQUAL(writes(), strings{"create listener troupe_http_80"});
}

CAF_TEST(an object may be named like an order) {
  add_route("restart", "web", "cart");
  go_live();
  CHECK_EQUAL(get("/api/actors/HTTPRoute/shop/restart")["object"].text(), "shop/restart");
  CHECK_EQUAL(ask("GET", "/api/actors/HTTPRoute/shop/restart/restart").status, 405);
  CHECK_EQUAL(ask("POST", "/api/actors/HTTPRoute/shop/restart/restart").status, 202);
}

CAF_TEST(a search ignores the spaces around it) {
  go_live();
  CHECK_EQUAL(column(get("/api/actors?search=%20route/shop/cart%20"), "id"),
              strings{"HTTPRoute/shop/cart"});
}

CAF_TEST(a failover says who took over from whom and why) {
  go_live();
  start();
  start();
  run_for(1min);
  CAF_CHECK(!get("/api/overview", 1)["failover"]);
  CHECK_CONTAINS(get("/api/overview", 1)["history"]["note"].text(), "standby");

  terminate(*leader());
  run_for(1min);
  const auto second = leader()->name;
  const std::size_t index = replicas.front().get() == leader() ? 0 : 1;
  const auto after_stop = get("/api/overview", index);
  CHECK_EQUAL(after_stop["failover"]["text"].text(),
              second + " took over from replica-0, which gave up the Lease");
  CHECK_CONTAINS(after_stop["history"]["note"].text(), "only what " + second + " has done");

  kill(*leader());
  run_for(1min);
  CHECK_EQUAL(get("/api/overview")["failover"]["text"].text(),
              leader()->name + " took over from " + second + ", which stopped renewing the Lease");
}

CAF_TEST(with the API server cut no replica names a leader) {
  go_live();
  start();
  run_for(1min);
  cut_api_server();
  CAF_REQUIRE(run_until([this] { return leader() == nullptr; }));
  run_for(100ms);
  for (const std::size_t replica : {0, 1}) {
    const auto cut_off = get("/api/overview", replica);
    CAF_CHECK(!cut_off["leader"]);
    CAF_CHECK(!cut_off["leaderKnown"].boolean(true));
    CHECK_CONTAINS(cut_off["whyNoLeader"].text(), "cannot reach the Lease");
    CAF_CHECK(cut_off["history"]["note"].text().find("the leader") == std::string::npos);
    for (const auto& each : cut_off["replicas"].items())
      CAF_CHECK(!each["isLeader"].boolean());
  }

  wire.decide = [](const call&) { return fate{}; };
  run_for(3min);
  for (const std::size_t replica : {0, 1})
    CHECK_EQUAL(get("/api/overview", replica)["leader"]["name"].text(), leader()->name);
}

CAF_TEST(a restarted actor still shows its write in flight and those before it) {
  go_live();
  const auto page = "/api/load-balancers/" + id;
  const auto batches = get(page)["batches"].items().size();
  add_route("first", "web", "cart");
  run_for(3s);
  const auto before = get(page)["inFlight"].dump();
  CHECK_CONTAINS(before, policy_update);

  ask("POST", "/api/actors/LoadBalancer/" + id + "/restart");
  after_each_step = [&] { CHECK_EQUAL(get(page)["inFlight"].dump(), before); };
  run_for(3s);
  after_each_step = [] {};
  run_for(1min);
  const auto settled = get(page);
  CAF_CHECK(!settled["inFlight"]);
  CAF_REQUIRE_EQUAL(settled["batches"].items().size(), batches + 1);
  CHECK_EQUAL(settled["batches"].items().at(0)["description"].text(), policy_update);
  CAF_CHECK(!settled["batches"].items().at(0)["error"]);
}

CAF_TEST(a new leader shows the write that it waits out) {
  go_live();
  start();
  add_route("first", "web", "cart");
  run_for(3s);
  const auto page = "/api/load-balancers/" + id;
  const auto request = get(page)["inFlight"]["workRequest"].text();
  CAF_CHECK(!get(page, 1)["writesKnown"].boolean(true));
  terminate(*leader());
  run_for(5s);
  CHECK_EQUAL(get(page)["inFlight"]["workRequest"].text(), request);
  run_for(1min);
  CAF_CHECK(!get(page)["inFlight"]);
  CAF_CHECK(get(page)["writesKnown"].boolean());
}

CAF_TEST(a timeline tells an edit from the echo of a write) {
  go_live();
  const auto events_after = [this](auto change) {
    const auto before = std::ssize(causes("HTTPRoute/shop/cart"));
    change();
    run_for(1min);
    const auto all = causes("HTTPRoute/shop/cart");
    return join(strings{all.begin() + before, all.end()}, "; ");
  };
  const auto edit = [this] {
    kubernetes.edit<http_route>(key("cart"), [](auto& changed) { changed.hostnames = {"a.io"}; });
  };
  CHECK_EQUAL(events_after([this] { kubernetes.touch<http_route>(key("cart"), [](auto&) {}); }),
              "status or metadata changed");
  // The echo may come after the write's own answer, or before it.
  for (const duration answer_takes : {0s, 1s}) {
    wire.disturb("save status HTTPRoute", {.back = answer_takes}, 100);
    const auto events = events_after(edit);
    CAF_CHECK(events.starts_with("spec edited"));
    CHECK_CONTAINS(events, "echo of our own status write");
    CHECK_LACKS(events, "metadata changed");
  }
}

CAF_TEST(idle drift checks leave the last write in view) {
  go_live();
  add_route("first", "web", "cart");
  run_for(3h);
  const auto timeline = get("/api/actors/LoadBalancer/" + id)["timeline"].items();
  std::string latest;
  std::int64_t left_out = 0;
  for (const auto& reconcile : std::span{timeline}.last(8)) {
    latest += reconcile["steps"].dump();
    left_out += reconcile["leftOutBefore"].integer();
  }
  CHECK_CONTAINS(latest, policy_update);
  CAF_CHECK_GREATER(left_out, 170);
}

CAF_TEST(explain says whether OCI holds its answer) {
  go_live();
  const auto state_of = [this](const std::string& path) {
    return get("/api/explain?url=a" + path)["state"].text();
  };
  add_route("first", "web", "cart");
  run_for(3s);
  CHECK_EQUAL(state_of("/first"), "pending");
  CHECK_EQUAL(state_of("/cart"), "live");
  run_for(1min);
  CHECK_EQUAL(state_of("/first"), "live");

  kubernetes.remove(http_route::type, key("first"));
  run_for(3s);
  CHECK_EQUAL(state_of("/first"), "pending");
  run_for(1min);
  CHECK_EQUAL(state_of("/first"), "live");

  oci.dooms = [](const auto*) { return true; };
  add_route("refused", "web", "cart");
  run_for(1min);
  CHECK_EQUAL(state_of("/refused"), "failed");
  CHECK_CONTAINS(get("/api/explain?url=a/refused")["stateReason"].text(), "doomed");
  start();
  run_for(1min);
  CHECK_EQUAL(get("/api/explain?url=a/cart", 1)["state"].text(), "unknown");
}

CAF_TEST(without the proxy a route has no traffic to show) {
  go_live();
  CHECK_EQUAL(get("/api/traffic/HTTPRoute/shop/cart")["proxyPods"].integer(-1), 0);
  CHECK_EQUAL(ask("GET", "/api/traffic/HTTPRoute/shop/absent").status, 404);
  CHECK_EQUAL(ask("GET", "/api/traffic/Gateway/shop/web").status, 404);
}

CAF_TEST_FIXTURE_SCOPE_END()

CAF_TEST_FIXTURE_SCOPE(traffic_tests, watched_proxy)

CAF_TEST(a rule is live only once OCI holds it) {
  add_proxied_route();
  go_live();
  CHECK_EQUAL(rule_states(), strings{"shop/cart oci live", "shop/post proxy live"});
  kubernetes.edit<http_route>(key("cart"), [](http_route& changed) {
    changed.rules.push_back(changed.rules[0]);
    changed.rules[1].matches[0].path = "/basket";
  });
  run_for(3s);
  CHECK_EQUAL(rule_states(),
              strings{"shop/cart oci live", "shop/cart oci pending", "shop/post proxy live"});
  run_for(1min);
  CHECK_EQUAL(rule_states().at(1), "shop/cart oci live");
}

CAF_TEST(no rule is live behind a listener that OCI refuses) {
  oci.dooms = [](const oci::write* change) {
    return std::holds_alternative<oci::listener>(change->part);
  };
  add_proxied_route();
  start();
  run_for(10min);
  const auto listed = read("/api/load-balancers/" + id)["rules"];
  CHECK_EQUAL(column(listed, "state"), strings(2, "failed"));
  CHECK_CONTAINS(column(listed, "stateReason").at(0), "doomed");
}

CAF_TEST(a rule is live on the port that OCI has though another is refused) {
  add_proxied_route();
  go_live();
  oci.dooms = [](const oci::write* change) {
    return std::holds_alternative<oci::listener>(change->part);
  };
  kubernetes.edit<gateway>(key("web"), [](gateway& changed) {
    changed.listeners.push_back(changed.listeners[0]);
    changed.listeners[1].name = "other";
    changed.listeners[1].port = 81;
  });
  run_for(10min);
  for (const std::string request : {"/cart", "/post&method=POST"}) {
    CHECK_EQUAL(read("/api/explain?url=a:80" + request)["state"].text(), "live");
    CHECK_EQUAL(read("/api/explain?url=a:81" + request)["state"].text(), "failed");
  }
}

CAF_TEST(a rule on its way to the proxy is pending while OCI keeps the old one) {
  go_live();
  require_method("cart", "POST");
  run_for(1s);
  CHECK_EQUAL(rule_states(), strings{"shop/cart proxy pending"});
  run_for(5min);
  CHECK_EQUAL(rule_states(), strings{"shop/cart proxy live"});
}

CAF_TEST(a rule that the proxy has yet to confirm is not said to be missing) {
  go_live();
  add_route("first", "web", "cart");
  run_for(3s);
  // The proxy is asked about this route only once the write for the other has ended.
  add_proxied_route();
  run_for(3s);
  const auto told = read("/api/explain?url=a/post&method=POST");
  CHECK_EQUAL(told["state"].text(), "pending");
  CHECK_CONTAINS(told["stateReason"].text(), "may be serving already");
}

CAF_TEST(traffic is summed over the pods of the proxy) {
  go_live();
  const service_port cart{key("cart"), 80};
  route_traffic one{100, 6, {{cart, {3, 0}}}};
  route_traffic other{20, 7, {{cart, {2, 1, {"cart-1"}}}}};
  for (const std::string second : {"6", "5", "4", "3", "2", "1"}) {
    one.failures.push_back({.time = second + ".0"});
    other.failures.push_back({.time = second + ".5"});
  }
  answers = {{*pods_of("proxy").begin(), one}, {*pods_of("proxy").rbegin(), other}};

  const auto sum = traffic();
  CHECK_EQUAL(asked, strings(2, "HTTPRoute shop/cart"));
  CHECK_EQUAL(sum["requestsPerSecond"].dump(), "2.0");
  CHECK_EQUAL(sum["errors"].integer(), 13);
  CHECK_EQUAL(
      sum["backends"].dump(),
      R"([{"service":"shop/cart","port":80,"healthy":2,"unhealthy":1,"failing":["cart-1"]}])");
  CHECK_EQUAL(column(sum["failures"], "time"),
              strings{"6.5", "6.0", "5.5", "5.0", "4.5", "4.0", "3.5", "3.0", "2.5", "2.0"});
}

CAF_TEST(a silent pod is named and the others still count) {
  go_live();
  answers = {{*pods_of("proxy").rbegin(), route_traffic{.requests = 5}}};
  const auto sum = traffic();
  CHECK_EQUAL(sum["requests"].integer(), 5);
  CHECK_EQUAL(column(sum["unanswered"], "address"), strings{*pods_of("proxy").begin()});
  CHECK_EQUAL(column(sum["unanswered"], "error"), strings{"it is silent"});
}

CAF_TEST(a reader who is refused causes no question to the proxy) {
  go_live();
  host = "elsewhere.test";
  CHECK_EQUAL(ask("GET", "/api/traffic/HTTPRoute/shop/cart", replicas.size() - 1).status, 403);
  CHECK_EQUAL(asked, strings{});
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace console_suite
