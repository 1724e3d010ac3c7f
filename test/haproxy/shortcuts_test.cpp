#define CAF_SUITE shortcuts

#include "adapters/haproxy/shortcuts.hpp"

#include "adapters/haproxy/routes.hpp"
#include "adapters/system/system.hpp"
#include "test/haproxy/support/policies.hpp"
#include "test/support/filters.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/property.hpp"

#include <future>

namespace shortcuts_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

proxy_entry on_host(std::string hostname, const std::string& prefix, proxy_rule rule) {
  return {std::move(hostname), {prefix}, std::move(rule)};
}

/// The router ignores the case of a scheme, and a shortcut has it only in lower case.
call by_router(call request, const std::string& scheme = "HTTP") {
  request.headers.push_back("X-Forwarded-Proto: " + scheme);
  return request;
}

struct shortcut_rig : rig {
  /// From now on the router knows no mark, and answers 404.
  void disable_router() const { ask_worker("clear map index.map"); }

  /// A new worker starts with all its shortcuts.
  string_map shortcuts_of_a_new_worker(const std::string& map) const {
    haproxy::route_store store;
    store.follow(plan);
    string_map all;
    (map == haproxy::shortcuts_map ? store.data().shortcuts : store.data().shortcut_prefixes)
        .for_each([&](const auto& key, const auto& value) { all[key] = value; });
    return all;
  }

  bool has_settled(const std::string& map) const {
    string_map held;
    for (const auto& line : split(ask_worker("show map " + map), "\n"))
      // Those of upstreams are the worker's own.
      if (const auto words = split(line, " "); !words.at(2).starts_with(':'))
        held[words.at(1)] = words.at(2);
    return held == shortcuts_of_a_new_worker(map);
  }

  bool settles() const {
    return eventually([this] {
      return has_settled(haproxy::shortcuts_map) && has_settled(haproxy::shortcut_prefixes_map);
    });
  }
};

const strings load_balancers{"0", "1", "2", "3", "4", "5", "6", "7"};

std::string any_path() {
  std::string path;
  for (int count = below(3); count > 0; --count)
    path += one_of({"/a", "/a", "/b", "/ab", "/", "/a;b", "/\xc3\xa9"});
  return path.empty() ? "/" : path;
}

proxy_rule any_rule(const std::string& label) {
  auto rule = rule_with({}, one_of({"a", "b", "sticky", "trusting", "absent"}));
  if (one_in(2))
    rule.filters.emplace_back(on_request({{"Old"}, {{"Rule", label}}, {{"More", "1"}}}));
  if (one_in(3))
    rule.filters.emplace_back(on_response({.set = {{"Rule", label}}}));
  if (one_in(4))
    rule.backends[0].filters = {on_request({.added = {{"Rule", "backend"}}}),
                                on_response({.added = {{"Rule", "backend"}}})};
  if (one_in(5))
    rule.filters = {one_of<route_filter>({url_rewrite{"inner.test"}, request_redirect{"https"},
                                          cors_policy{.origins = {"*"}},
                                          on_request({.set = {{"Host", "inner.test"}}}),
                                          on_request({.set = {{"X-Troupe-Listener", "forged"}}}),
                                          on_request({.set = {{"Content-Length", "1"}}})})};
  return one_in(15) ? proxy_rule{} : rule;
}

proxy_entry any_entry() {
  using enum match_type;
  proxy_entry entry{one_of({"a.test", "a.test", "b.a.test", "b.a.test", "c.test", "*.test", ""}),
                    {any_path(), one_of<match_type>({prefix, prefix, prefix, exact})},
                    any_rule(std::to_string(below(1'000)))};
  if (one_in(10))
    entry.hostname = "*.a.test";
  if (one_in(6))
    entry.match = one_of<route_match>({{"/a", starts_with},
                                       {"b", ends_with},
                                       {"^/a/.$", regular_expression},
                                       {.path = any_path(), .method = "POST"},
                                       {.path = any_path(), .headers = {{"old", "1"}}},
                                       {.path = any_path(), .query = {{"q", "1"}}}});
  else if (one_in(20))
    entry.rule = {};
  if (one_in(12))
    entry.policies = {allowing({"192.0.2.0/24"})};
  entry.could_bypass = one_in(8);
  entry.could_bypass_by_host = one_in(12);
  return entry;
}

void edit_table(rig& proxy, const std::string& id) {
  const auto& earlier = find_or_empty(proxy.plan.tables, id);
  proxy_port port{.entries = earlier ? earlier->ports.at(80).entries : std::vector<proxy_entry>{}};
  std::erase_if(port.entries, [](const auto& /*entry*/) { return one_in(2); });
  for (int count = 4 + below(8); count > 0; --count)
    port.entries.push_back(any_entry());
  shuffle(port.entries);
  // As a real table mostly is.
  if (!one_in(4))
    std::ranges::stable_sort(port.entries, std::greater{}, [](const proxy_entry& each) {
      return std::pair{!each.hostname.empty() && each.hostname[0] != '*', each.hostname.size()};
    });
  if (one_in(4))
    port.policies = {{one_of({"a.test", "x.test", "*.a.test", ""}), {allowing({"192.0.2.0/24"})}}};
  port.heeds_final_dot = one_in(2);
  port.admits_any_client = one_in(10);
  proxy.set_table(id, {{80, port}},
                  one_of({"127.0.0.0/8", "127.0.0.1/32", "127.0.0.0/27", "0.0.0.0/0", "126.0.0.0/7",
                          "127.0.0.0/31", "127.0.0.2/31"}));
  auto table = *proxy.plan.tables[id];
  if (one_in(2))
    table.identity_headers[{{"shop", "trusting"}, 80}] = {"user"};
  proxy.plan.tables[id] = share(std::move(table));
}

call any_request() {
  call request{.target = any_path() + one_of({"", "", "", "/x", "/", "?q=1", "/../b", "%2f"}),
               .headers = {"X-Request-Id: 1", "User: me", "Client-Cert: forged",
                           "Origin: https://o.test", "X-Troupe-Admitted: forged",
                           one_of({"Old: 1", "Old: 2"}),
                           "X-Forwarded-For: " + one_of({"192.0.2.1", "198.51.100.1"})},
               .host = one_of({"a.test", "a.test", "b.a.test", "b.a.test", "c.test", "A.test:80",
                               "x.test", "x.a.test", "y.x.a.test", "y.x.test", "other", "a.test.",
                               "x.test.", "*.test", "a.test/a"}),
               .method = one_of({"GET", "GET", "POST"}),
               .mark = mark_of(one_of(load_balancers), 80)};
  if (one_in(30))
    request.headers.push_back("X-Troupe-Listener: " + request.mark);
  if (one_in(30))
    std::tie(request.method, request.target) = std::pair{"OPTIONS", "*"};
  return request;
}

std::string answer_to(const call& request, connection& link) {
  const auto answer = link.exchange(request.text());
  auto text = answer.head + answer.body;
  if (const auto scheme = text.find("proto: HTTP"); scheme != std::string::npos)
    text.replace(scheme, 11, "proto: http");
  return text;
}

shortcut_rig* compared = nullptr;

void compare_answers(int count) {
  std::optional<connection> link;
  const auto ask = [&](const call& request) {
    if (!link)
      link.emplace(compared->port, true);
    auto text = answer_to(request, *link);
    if (header_in(text, "connection") == "close")
      link.reset();
    return text;
  };
  for (; count > 0; --count) {
    const auto request = any_request();
    const auto expected = ask(by_router(request));
    const auto got = ask(by_router(request, "http"));
    demand(got == expected && !got.empty(),
           fmt::format("{}got\n{}\nand not\n{}", request.text(), got, expected));
  }
}

void shortcuts_answer_as_the_router_does() {
  for (const auto& id : load_balancers)
    edit_table(*compared, id);
  demand(compared->load().empty(), "the plan is not loaded");
  compare_answers(100);
  demand(compared->settles(), "the shortcuts are not those of the plan");
  compare_answers(400);
}

std::vector<proxy_entry> many_routes(int count, int per_host, const std::string& service) {
  std::vector<proxy_entry> entries;
  entries.reserve(static_cast<std::size_t>(count));
  for (int number = 0; number < count; ++number)
    entries.push_back(on_host(fmt::format("{}.test", number / per_host), fmt::format("/{}", number),
                              rule_with({}, service)));
  return entries;
}

} // namespace

CAF_TEST(one more route among 3000 replaces a few small records and an endpoint none) {
  for (const int per_host : {1, 10, 3'000}) {
    proxy_table table;
    table.ports[80] = {.entries = many_routes(3'000, per_host, "a"), .marks = {"MARK"}};
    haproxy::route_store store;
    store.follow({{{"lb", share(table)}}});
    auto& entries = table.ports[80].entries;
    entries.insert(entries.begin() + 1'500, on_host("0.test", "/new", rule_with({}, "b")));
    const proxy_plan plan{{{"lb", share(table)}}};
    const auto changes = store.follow(plan);
    const auto bytes = sum_of(changes.records, [&](const std::string& key) {
      const auto* const text = store.data().records.find(key);
      return text != nullptr ? text->size() : 0;
    });
    CAF_CHECK_LESS(bytes, 32'000U);
    CAF_CHECK_LESS(changes.records.size(), 16U);
    CHECK_EQUAL(changes.index.size(), 1U);
    CHECK_EQUAL(changes.shortcuts.size() + changes.shortcut_prefixes.size(), 1U);
    CHECK_EQUAL(changes.upstreams.size(), 1U);
    CAF_CHECK(store.follow(plan).records.empty());
  }
}

CAF_TEST_FIXTURE_SCOPE(shortcuts_tests, shortcut_rig)

CAF_TEST(a plain request needs no router) {
  auto timed = rule_with({});
  timed.timeout_ms = 30'000;
  auto exact = on_host("shop.test", "/exact", rule_with({}, "b"));
  exact.match.path_type = match_type::exact;
  exact.origin = {"HTTPRoute", {"shop", "cart"}, 2, "a:b"};
  set_table("any", {{80, {.entries = {under("/", labelled("any"))}}}});
  serve({exact, on_host("shop.test", "/timed", timed),
         on_host("shop.test", "/", rule_with({on_request({.set = {{"Rule", "root"}}})})),
         on_host("*.test", "/", labelled("wild"))});
  disable_router();
  const auto answer = send(from("192.0.2.1", {"/exact"}));
  CHECK_EQUAL(answer.header("server") + answer.echoed("x-troupe-listener"), "b");
  CHECK_EQUAL(send({"/exact/more", {"Rule: forged"}}).echoed("rule"), "root");
  CHECK_EQUAL(send({.host = "other.test"}).header("rule"), "wild");
  CHECK_EQUAL(send({.mark = mark_of("any", 80)}).header("rule"), "any");
  CHECK_EQUAL(send({"/timed"}).status, 404);
  CHECK_EQUAL(send(by_router({})).status, 404);

  const auto record = seen->record_of("/exact");
  CHECK_EQUAL(fmt::format("{} {} {}", record.client, record.host, record.status),
              "192.0.2.1 shop.test 200");
  CHECK_EQUAL(record.request_id, answer.echoed("x-request-id"));
  CAF_CHECK(record.origin == exact.origin && record.service == service_port({"shop", "b"}, 80));
}

CAF_TEST(no shortcut takes a request that the router would not trust) {
  set_table("far", {{80, {.entries = {under("/", rule_with({}))}}}}, "127.0.0.2/31");
  serve({under("/", rule_with({}))});
  for (const auto& request :
       {call{.mark = ""}, call{.mark = "guess"}, call{.mark = mark_of("far", 80)},
        call{.headers = {"X-Troupe-Listener: " + mark_of("lb", 80)}}, by_router({}, "https"),
        by_router({}, ""), by_router({}, "http./7F000001")})
    CHECK_EQUAL(send(request).status, 404);
  plan.tables.erase("lb");
  CHECK_EQUAL(load(), "");
  CHECK_EQUAL(send({}).status, 404);
}

CAF_TEST(protection that is added applies at once where there was a shortcut) {
  const auto open = under("/", rule_with({}));
  const policy_list office{allowing({"192.0.2.0/24"})};
  const std::vector<std::pair<int, std::function<void()>>> protections{
      {403, [&] { serve({covered(open, office)}); }},
      {403, [&] { serve_listener(*this, office, {open}); }},
      {404, [&] {
         set_table("lb", {{80, {.entries = {open}}}}, "127.0.0.2/31");
         CHECK_EQUAL(load(), "");
       }}};
  for (const auto& [status, protect] : protections) {
    serve({open});
    CAF_REQUIRE(settles());
    CHECK_EQUAL(send(from("198.51.100.1")).status, 200);
    protect();
    CHECK_EQUAL(send(from("198.51.100.1")).status, status);
  }
}

CAF_TEST(odd text in a path stays text in its shortcut) {
  const strings paths{"/a;b", "/#", "/a\\", "/<<", "/'", "/\"", "/@1", "/%20"};
  const auto entries_to = [&](const std::string& service) {
    return map_to_vector(paths, [&](auto& path) { return under(path, rule_with({}, service)); });
  };
  for (const auto& entries : {std::vector<proxy_entry>{}, entries_to("a"), {}, entries_to("b")}) {
    serve(entries);
    CAF_CHECK(settles());
  }
  disable_router();
  CHECK_EQUAL(send({"/a;b"}).header("server") + send({"/'"}).header("server"), "bb");
  CHECK_EQUAL(reloads(), 1);
}

CAF_TEST(while hundreds of shortcuts come and go no request gets that of another route) {
  const auto tenants = [](int first) {
    std::vector<proxy_entry> entries;
    for (int number = 0; number < 600; ++number)
      if (number % 3 == 0 || number % 3 == first)
        entries.push_back(
            under(fmt::format("/{}", number), rule_with({}, number % 3 == 0 ? "a" : "b")));
    return entries;
  };
  serve(tenants(1));
  std::atomic<bool> is_over = false;
  auto traffic = std::async(std::launch::async, [&] {
    connection link{port, true};
    std::set<std::string> servers;
    for (int number = 0; !is_over; number += 3)
      servers.insert(link.exchange(call{fmt::format("/{}", number % 600)}.text()).header("server"));
    return servers;
  });
  for (const int first : {2, 1}) {
    serve(tenants(first));
    CAF_CHECK(settles());
  }
  is_over = true;
  CAF_CHECK(traffic.get() == std::set<std::string>{"a"});
}

CAF_TEST(shortcuts answer as the router does) {
  set_endpoints("sticky", {a.port()}, {.cookie = oci::cookie_persistence{"pin"}});
  set_endpoints("trusting", {b.port()});
  compared = this;
  CHECK_EQUAL(counterexample(4, shortcuts_answer_as_the_router_does), "");
}

CAF_TEST(the router finds each of many hosts and of many paths) {
  auto entries = many_routes(600, 300, "a");
  append(entries, many_routes(200, 1, "b") | std::views::drop(2));
  entries.push_back(under("/", labelled("rest")));
  serve(entries);
  connection link{port, true};
  for (const auto& entry : entries) {
    const auto answer =
        link.exchange(by_router({.target = entry.match.path, .host = entry.hostname}).text());
    CHECK_EQUAL(answer.header("server") + answer.header("rule"),
                entry.hostname.empty() ? "arest"
                                       : entry.rule->backends[0].destination->target.service.name);
  }
  CHECK_EQUAL(send({.target = "/600", .host = "1.test"}).header("rule"), "rest");
}

CAF_TEST(an edit of one route or of hundreds takes effect at one stroke) {
  for (const int count : {2, 300}) {
    serve(many_routes(count, count, "a"));
    CAF_REQUIRE(settles());
    std::atomic<bool> is_over = false;
    auto traffic = std::async(std::launch::async, [&] {
      connection link{port, true};
      std::string servers;
      for (int number = 0; !is_over; ++number) {
        const call request{.target = fmt::format("/{}", number % count), .host = "0.test"};
        const auto answer = link.exchange(request.text());
        if (const auto server = answer.status == 200 ? answer.header("server") : "?";
            !servers.ends_with(server))
          servers += server;
      }
      return servers;
    });
    serve(many_routes(count, count, "b"));
    CHECK_EQUAL(send({.target = "/1", .host = "0.test"}).header("server"), "b");
    CAF_CHECK(settles());
    is_over = true;
    CAF_CHECK(contains(strings{"ab", "b"}, traffic.get()));
  }
  CAF_CHECK(eventually(
      [this] { return !has_text{}(ask_worker("show map " + haproxy::shortcuts_map), " -"); }));
  disable_router();
  CHECK_EQUAL(send({.target = "/299", .host = "0.test"}).header("server"), "b");
  CHECK_EQUAL(reloads(), 1);
}

CAF_TEST_FIXTURE_SCOPE_END()

} // namespace shortcuts_suite
