#define CAF_SUITE traffic

#include "adapters/cli/traffic_link.hpp"
#include "adapters/http/blocking.hpp"
#include "adapters/system/system.hpp"
#include "adapters/traffic/monitor.hpp"
#include "adapters/views/route_traffic.hpp"
#include "test/unit/support/checks.hpp"

#include <future>

namespace traffic_suite {

using namespace troupe;
using namespace troupe::testing;
using config::logged_requests;

namespace {

const std::string route_requests = "troupe_fallback_route_requests_total";
const std::string route_latency = "troupe_fallback_route_request_duration_seconds";
const std::string route_endpoints = "troupe_fallback_route_endpoints";
const std::string service_requests = "troupe_fallback_service_requests_total";
const std::string service_latency = "troupe_fallback_service_request_duration_seconds";
const std::string service_endpoints = "troupe_fallback_service_endpoints";
const std::string of_cart = R"(kind="HTTPRoute",route="shop/cart")";
const std::string to_cart = R"(backend="shop/cart",port="80")";

service_port target_of(const std::string& name) {
  return {{"shop", name}, 80};
}

/// Each route sends to the Service of its own name, whose one pod is at 10.0.0.1.
proxy_plan plan_with(const strings& names, const string_map& pods = {{"10.0.0.1", "cart-0"}}) {
  proxy_plan plan;
  proxy_table table;
  service_report report;
  report.pod_names = pods;
  for (const auto& name : names) {
    table.ports[80].entries.push_back(
        {.rule = proxy_rule{.backends = {{.destination = upstream{target_of(name)}}}},
         .origin = {"HTTPRoute", {"shop", name}}});
    plan.services[{"shop", name}] = share(report);
  }
  plan.tables["lb"] = share(std::move(table));
  return plan;
}

request_record request_to(const std::string& name, int status, std::string why = {}) {
  return {.started = wall_time{24h},
          .request_id = "id-1",
          .client = "203.0.113.7",
          .method = "GET",
          .host = "shop.example.com",
          .path = "/private",
          .status = status,
          .origin = {"HTTPRoute", {"shop", name}, 2, "checkout"},
          .service = target_of(name),
          .endpoint = {"10.0.0.1", 8080},
          .retries = 1,
          .connect_time = 1ms,
          .response_time = 19ms,
          .total_time = 25ms,
          .bytes_sent = 512,
          .why = std::move(why)};
}

struct monitored_proxy {
  explicit monitored_proxy(logged_requests wanted = logged_requests::errors) {
    seen.emplace(traffic::monitor_options{wanted,
                                          [written = written](std::string_view lines) {
                                            *written += lines;
                                            return true;
                                          },
                                          meter, "proxy-0", [this] { return now; }});
    seen->follow(plan_with({"cart"}));
  }

  traffic::check_source checker() const {
    return [this](const auto&) { return checks; };
  }

  /// Each series and its value, without the comments.
  strings scrape() {
    prometheus_metrics present;
    seen->record_metrics(checker(), present);
    return filtered(split(present.render(), "\n"), [](const auto& line) { return line[0] != '#'; });
  }

  /// The value of the series with exactly these labels, in any order.
  std::string value(const std::string& name, const std::string& labels) {
    auto wanted = split(name + "," + labels, ",");
    for (const auto& line : scrape())
      if (auto parts = split(line, "{,}");
          std::is_permutation(parts.begin(), parts.end() - 1, wanted.begin(), wanted.end()))
        return parts.back();
    return "absent";
  }

  /// Ends the monitor, so that all is written.
  strings final_log() {
    seen.reset();
    return split(*written, "\n");
  }

  route_traffic cart() const {
    return seen->traffic_of({"HTTPRoute", {"shop", "cart"}}, checker());
  }

  instant now{1h};
  checks_by_port checks;
  std::shared_ptr<std::string> written = std::make_shared<std::string>();
  std::shared_ptr<prometheus_metrics> meter = std::make_shared<prometheus_metrics>();
  std::optional<traffic::monitor> seen;
};

std::string field_of(const std::string& line, const char* name) {
  return value_of(json::decode(line, [&](json::view root) { return root[name].text(); }));
}

strings fields_of(const strings& lines, const char* name) {
  return map_to_vector(lines, [&](const auto& line) { return field_of(line, name); });
}

} // namespace

CAF_TEST(a line of the log says all that is known and leaves out the rest) {
  auto cut = request_to("cart", 200, "the backend closed the connection");
  cut.is_cut_short = true;
  CHECK_EQUAL(traffic::format_request(cut, "cart-0"),
              R"({"time":"1970-01-02T00:00:00.000000Z","requestId":"id-1","client":"203.0.113.7",)"
              R"("method":"GET","host":"shop.example.com","path":"/private","status":200,)"
              R"("routeKind":"HTTPRoute","route":"shop/cart","rule":2,"ruleName":"checkout",)"
              R"("service":"shop/cart","port":80,"pod":"cart-0","endpoint":"10.0.0.1:8080",)"
              R"("connectMs":1,"responseMs":19,"totalMs":25,"retries":1,"bytesSent":512,)"
              R"("cutShort":true,"why":"the backend closed the connection"})");
  CHECK_EQUAL(traffic::format_request({.status = 404}, ""),
              R"({"time":"1970-01-01T00:00:00.000000Z","requestId":"","client":"","method":"",)"
              R"("host":"","path":"","status":404,"totalMs":0,"retries":0,"bytesSent":0})");
}

CAF_TEST(no byte from a client spoils a line or vanishes from it) {
  for (int byte = 0; byte < 256; ++byte) {
    const std::string text{'a', static_cast<char>(byte), 'z'};
    const auto line = traffic::format_request(
        {.request_id = text, .client = text, .method = text, .host = text, .path = text}, "");
    const auto want = byte >= ' ' && byte <= '~' ? text : fmt::format("a%{:02X}z", byte);
    for (const auto* name : {"requestId", "client", "method", "host", "path"})
      CHECK_EQUAL(field_of(line, name), want);
  }
}

CAF_TEST(the setting chooses what is logged) {
  const auto logged_with = [](logged_requests wanted) {
    monitored_proxy proxy{wanted};
    const auto note = [&](const char* id, int status, const char* why, bool is_cut_short = false) {
      proxy.seen->note(
          {.request_id = id, .status = status, .why = why, .is_cut_short = is_cut_short});
    };
    note("fine", 200, "");
    note("preflight", 204, "a CORS preflight");
    note("redirect", 302, "the rule redirects");
    note("backend-404", 404, "");
    proxy.seen->note(request_to("cart", 401, "the client left"));
    note("proxy-404", 404, "no route matches");
    note("backend-500", 500, "");
    note("cut", 200, "the backend closed the connection", true);
    return fields_of(proxy.final_log(), "requestId");
  };
  CHECK_EQUAL(logged_with(logged_requests::errors), strings{"proxy-404", "backend-500", "cut"});
  CHECK_EQUAL(logged_with(logged_requests::all).size(), 8U);
  CHECK_EQUAL(logged_with(logged_requests::none), strings{});
}

CAF_TEST(a correction adds an error and no request) {
  monitored_proxy proxy;
  auto request = request_to("cart", 200);
  proxy.seen->note(request);
  request.is_cut_short = request.is_correction = true;
  proxy.seen->note(request);
  CHECK_EQUAL(proxy.value(route_requests, of_cart + R"(,code="2xx")"), "1");
  CHECK_EQUAL(std::pair(proxy.cart().requests, proxy.cart().errors), std::pair(1L, 1L));
  CHECK_EQUAL(proxy.final_log().size(), 1U);
}

CAF_TEST(a pod is named for a while after it has gone) {
  monitored_proxy proxy;
  const auto fail_with = [&](const strings& routes, const string_map& pods, duration later) {
    proxy.now += later;
    proxy.seen->follow(plan_with(routes, pods));
    proxy.seen->note(request_to("cart", 502));
  };
  fail_with({"cart"}, {}, 1h);
  fail_with({}, {}, 9min);
  fail_with({"cart"}, {}, 1min);
  fail_with({"cart"}, {{"10.0.0.1", "cart-1"}}, 1s);
  fail_with({"cart"}, {{"10.0.0.1", "cart-2"}}, 1s);
  CHECK_EQUAL(fields_of(proxy.final_log(), "pod"),
              strings{"cart-0", "cart-0", "", "cart-1", "cart-2"});
}

CAF_TEST(a stuck stdout costs lines and no count) {
  constexpr int sent = 20'000;
  std::promise<void> unstuck;
  const auto lines = std::make_shared<std::atomic<std::ptrdiff_t>>(0);
  monitored_proxy proxy;
  proxy.seen.emplace(traffic::monitor_options{
      .sink =
          [lines, stuck = unstuck.get_future().share()](std::string_view text) {
            stuck.wait();
            *lines += std::ranges::count(text, '\n');
            return true;
          },
      .meter = proxy.meter});
  proxy.seen->follow(plan_with({"cart"}));
  for (int i = 0; i < sent; ++i)
    proxy.seen->note(request_to("cart", 503));
  CHECK_EQUAL(proxy.value(route_requests, of_cart + R"(,code="5xx")"), std::to_string(sent));

  const auto dropped = std::stoi(split(proxy.meter->render(), " \n").back());
  CAF_CHECK_GREATER(dropped, 0);
  unstuck.set_value();
  while (*lines < sent - dropped)
    std::this_thread::yield();
  CHECK_EQUAL(lines->load(), sent - dropped);
}

CAF_TEST(every class of status is at 0 before the first request) {
  monitored_proxy proxy;
  for (const std::string code : {"1xx", "2xx", "3xx", "4xx", "5xx"}) {
    const auto of_class = ",code=\"" + code + "\"";
    CHECK_EQUAL(proxy.value(route_requests, of_cart + of_class), "0");
    CHECK_EQUAL(proxy.value(route_requests, R"(kind="",route="")" + of_class), "0");
    CHECK_EQUAL(proxy.value(service_requests, to_cart + of_class), "0");
  }
}

CAF_TEST(requests count by route and by Service across an edit and add no series) {
  monitored_proxy proxy;
  const auto series = proxy.scrape().size();
  proxy.seen->note(request_to("cart", 200));
  proxy.seen->note(request_to("cart", 503));
  proxy.seen->note(request_to("cart", -1));
  proxy.seen->note(request_to("unknown", 200));
  proxy.seen->note({.status = 404});
  proxy.now += 1h;
  proxy.seen->follow(plan_with({"cart"}));
  proxy.seen->note(request_to("cart", 204));
  CHECK_EQUAL(proxy.value(route_requests, of_cart + R"(,code="2xx")"), "2");
  CHECK_EQUAL(proxy.value(route_requests, of_cart + R"(,code="5xx")"), "2");
  CHECK_EQUAL(proxy.value(service_requests, to_cart + R"(,code="2xx")"), "2");
  CHECK_EQUAL(proxy.value(route_requests, R"(kind="",route="",code="4xx")"), "1");
  CHECK_EQUAL(proxy.value(route_requests, R"(kind="",route="other",code="2xx")"), "1");
  CHECK_EQUAL(proxy.scrape().size(), series);
}

CAF_TEST(latency ends with the headers and not with a WebSocket) {
  monitored_proxy proxy;
  auto socket = request_to("cart", 101);
  socket.total_time = 2h;
  proxy.seen->note(socket);
  auto timed_out = request_to("cart", 504);
  timed_out.response_time.reset();
  timed_out.total_time = 1s;
  proxy.seen->note(timed_out);
  CHECK_EQUAL(proxy.value(route_latency + "_bucket", of_cart + R"(,le="0.005")"), "0");
  CHECK_EQUAL(proxy.value(route_latency + "_bucket", of_cart + R"(,le="0.5")"), "1");
  CHECK_EQUAL(proxy.value(route_latency + "_bucket", of_cart + R"(,le="1")"), "2");
  CHECK_EQUAL(proxy.value(service_latency + "_sum", to_cart), "1.02");
}

CAF_TEST(endpoints are counted by health only while a route has backends) {
  monitored_proxy proxy;
  proxy.checks[target_of("cart")] = {{{"10.0.0.2"}, {"10.0.0.3"}}, {{"10.0.0.1"}}};
  CHECK_EQUAL(proxy.value(route_endpoints, of_cart + R"(,health="healthy")"), "2");
  CHECK_EQUAL(proxy.value(service_endpoints, to_cart + R"(,health="unhealthy")"), "1");

  proxy_table closed;
  closed.ports[80].entries.push_back({.origin = {"HTTPRoute", {"shop", "cart"}}});
  proxy.seen->follow({.tables = {{"lb", share(closed)}}});
  CHECK_EQUAL(proxy.value(route_endpoints, of_cart + R"(,health="healthy")"), "absent");
  CHECK_EQUAL(proxy.value(service_endpoints, to_cart + R"(,health="healthy")"), "absent");
}

CAF_TEST(series go ten minutes after their route and go on if it returns) {
  monitored_proxy proxy;
  const auto counted = [&] { return proxy.value(route_requests, of_cart + R"(,code="2xx")"); };
  proxy.seen->note(request_to("cart", 200));
  proxy.seen->follow(plan_with({}));
  proxy.now += 9min;
  proxy.seen->follow(plan_with({"cart"}));
  proxy.seen->follow(plan_with({}));
  proxy.now += 9min;
  CHECK_EQUAL(counted(), "1");
  proxy.now += 1min;
  CHECK_EQUAL(counted(), "absent");
  CHECK_LACKS(join(proxy.scrape(), "\n"), "shop/cart");
}

CAF_TEST(routes past the bound are summed and displace none) {
  monitored_proxy proxy;
  strings names{"cart"};
  for (int i = 1'000; i < 2'200; ++i)
    names.push_back(fmt::format("app-{}", i));
  proxy.seen->follow(plan_with(names));
  proxy.checks[target_of("app-2199")].failing = {{"10.0.0.1"}};
  for (const auto* name : {"cart", "app-2198", "app-2199"})
    proxy.seen->note(request_to(name, 500));
  const auto series = proxy.scrape();
  // docs/reference/metrics.md states this number.
  CHECK_EQUAL(series.size(), 40'058U);
  for (const auto& want : {route_requests + R"({code="5xx",kind="HTTPRoute",route="shop/cart"} 1)",
                           route_requests + R"({code="5xx",kind="",route="other"} 2)",
                           service_requests + R"({backend="other",code="5xx",port=""} 2)",
                           route_endpoints + R"({health="unhealthy",kind="",route="other"} 1)"})
    CAF_CHECK(contains(series, want));
  CHECK_EQUAL(proxy.seen->traffic_of({"HTTPRoute", {"shop", "app-2199"}}, proxy.checker()).errors,
              1);
}

CAF_TEST(a route has its last minute and its ten latest failures) {
  monitored_proxy proxy;
  for (int second = 0; second < 90; ++second) {
    proxy.now += 1s;
    auto failed = request_to("cart", 502);
    failed.request_id = std::to_string(second);
    proxy.seen->note(failed);
    proxy.seen->note(request_to("cart", 200));
  }
  CHECK_EQUAL(proxy.cart().requests, 120);
  CHECK_EQUAL(proxy.cart().errors, 60);
  proxy.now += 1min;
  CHECK_EQUAL(proxy.cart().requests, 0);
  CHECK_EQUAL(map_to_vector(proxy.cart().failures, &failed_request::request_id),
              strings{"89", "88", "87", "86", "85", "84", "83", "82", "81", "80"});
}

CAF_TEST(the status port tells of a failure without its client or host or path) {
  monitored_proxy proxy;
  proxy.checks[target_of("cart")] = {{{"10.0.0.2"}}, {{"10.0.0.1"}, {"10.0.0.3"}}};
  proxy.seen->note(request_to("cart", 503, "no endpoint is healthy"));
  http::event_loop loop;
  const auto port = value_of(http::serve(loop, "127.0.0.1:0", [&](const auto& request) {
    return cli::answer_console(request, *proxy.seen, proxy.checker()).value();
  }));
  const auto ask = cli::make_traffic_source(loop);
  const auto told = http::wait_for(loop, ask({"127.0.0.1", port}, {"HTTPRoute", {"shop", "cart"}}));
  loop.stop();
  CHECK_EQUAL(views::encode_traffic(value_of(told)).str(),
              R"({"requests":1,"errors":1,"backends":[{"service":"shop/cart","port":80,)"
              R"("healthy":1,"unhealthy":2,"failing":["10.0.0.3","cart-0"]}],"failures":[{)"
              R"("time":"1970-01-02T00:00:00.000000Z","requestId":"id-1","proxy":"proxy-0",)"
              R"("status":503,"rule":2,"ruleName":"checkout","service":"shop/cart",)"
              R"("pod":"cart-0","endpoint":"10.0.0.1:8080","totalMs":25,)"
              R"("why":"no endpoint is healthy"}]})");
}

} // namespace traffic_suite
