#define CAF_SUITE terminal
#include "test/unit/support/checks.hpp"

#include "adapters/system/text.hpp"
#include "adapters/terminal/actor_detail.hpp"
#include "adapters/terminal/actor_list.hpp"
#include "adapters/terminal/actors_command.hpp"
#include "adapters/terminal/timeline.hpp"
#include "adapters/terminal/top_view.hpp"
#include "test/unit/support/loopback.hpp"

namespace terminal_suite {

using namespace troupe;
using namespace troupe::terminal;
using namespace troupe::testing;

namespace {

/// Every text that reads `TEXT` can be swapped for a hostile one.
const std::string actors_json = R"([
  {"id": "HTTPRoute/shop/cart", "parent": "Supervisor/HTTPRoute", "state": "backing_off",
   "mailbox": 2, "reconciles": 14, "errors": 3, "restarts": 1, "reconcileMs": 1250,
   "lastError": "TEXT"},
  {"id": "HTTPRoute/blog/home", "parent": "Supervisor/HTTPRoute", "state": "idle",
   "reconciles": 1, "reconcileMs": 0.25, "lastError": "long past"},
  {"id": "Supervisor/HTTPRoute", "parent": null, "state": "idle"},
  {"id": "Watcher/TEXT", "parent": null, "state": "starting", "remark": "TEXT"}])";

const std::string actor_json = R"({
  "id": "HTTPRoute/shop/cart", "parent": "Supervisor/HTTPRoute", "state": "reconciling",
  "remark": "TEXT", "mailbox": 1, "reconciles": 1, "errors": 1, "lastError": "TEXT",
  "now": "2026-01-01T10:00:10.000000Z", "nextRetry": "2026-01-01T10:01:14.000000Z",
  "conditions": [{"scope": "Gateway shop/web", "type": "Accepted", "status": "False",
    "reason": "NoMatchingParent", "message": "TEXT", "since": "2026-01-01T10:00:07.000000Z",
    "problem": true}],
  "dependsOn": [{"actor": "Gateway/shop/web", "what": "TEXT"}], "dependsOnTotal": 201,
  "dependents": [{"actor": "LoadBalancer/TEXT", "what": "its rules"}], "dependentsTotal": 1,
  "timeline": [
    {"start": "2026-01-01T10:00:01.000000Z", "end": "2026-01-01T10:00:03.000000Z",
     "outcome": "TEXT", "failed": true, "triggersLeftOut": 4,
     "triggers": [{"at": "2026-01-01T10:00:00.000000Z", "cause": "TEXT"}],
     "steps": [{"start": "2026-01-01T10:00:01.000000Z", "end": "2026-01-01T10:00:01.450000Z",
                "name": "TEXT", "kind": "kubernetes"},
               {"start": "2026-01-01T10:00:02.010000Z", "end": "2026-01-01T10:00:03.000000Z",
                "name": "work request", "kind": "wait"}]},
    {"start": "2026-01-01T10:00:08.000000Z", "end": null, "outcome": null,
     "triggers": [{"at": "2026-01-01T10:00:02.000000Z", "cause": "Service changed"}]}],
  "queued": [{"at": "2026-01-01T10:00:09.000000Z", "cause": "TEXT"}]})";

const std::string overview_json = R"({
  "now": "2026-01-01T10:00:10.000000Z", "replica": {"name": "troupe-1", "isLeader": false},
  "leader": {"name": "TEXT", "since": "2026-01-01T09:58:00.000000Z"},
  "replicas": [{"name": "TEXT", "isLeader": true, "ready": true, "version": "TEXT"},
               {"name": "troupe-1", "ready": false, "startedAt": "2026-01-01T10:00:08.000000Z"}],
  "attention": [{"actor": "HTTPRoute/shop/cart", "severity": "error", "text": "TEXT"}],
  "attentionTotal": 120,
  "kinds": [{"kind": "HTTPRoute"}, {"kind": "GatewayClass"}, {"kind": "Gateway"}]})";

const std::string balancers_json = R"([
  {"id": "ocid1.quiet", "gateways": [], "addresses": [], "state": null, "writing": null},
  {"id": "ocid1.busy", "gateways": ["shop/TEXT"], "addresses": ["192.0.2.1"], "state": "ACTIVE",
   "writing": "TEXT"}])";

json::document parsed(std::string text, const std::string& filling = "TEXT") {
  for (auto at = text.find("TEXT"); at != std::string::npos;
       at = text.find("TEXT", at + filling.size()))
    text.replace(at, 4, filling);
  return value_of(json::document::parse(text));
}

snapshot sample_snapshot(const std::string& filling = "TEXT") {
  return {parsed(overview_json, filling),
          parsed(balancers_json, filling),
          {parsed(actors_json, filling), "4000"}};
}

/// Each line starts with a line break, as in a raw string that opens on a line of its own.
std::string page(const lines& text) {
  std::string all;
  for (const auto& line : text)
    all += "\n" + line;
  return all;
}

lines texts_of(const frame& drawn) {
  lines text;
  for (const auto& line : drawn)
    text.push_back(line.text);
  return text;
}

lines tree_of(const std::string& actors, const std::string& wanted, bool with_descendants) {
  auto text = render_tree(parsed(actors).root(), {wanted}, with_descendants, unlimited);
  text.erase(text.begin());
  for (auto& line : text)
    line.erase(line.find("  ", line.find('/')));
  return text;
}

const answer the_overview = respond(200, overview_json);
const answer not_found = respond(404, R"({"error": "no such actor"})");

result<lines> ask(const loopback_server& console, actors_request request) {
  request.console.url = console.url();
  return describe_actors(request, unlimited);
}

} // namespace

CAF_TEST(control characters are spelt out and other text is kept) {
  CHECK_EQUAL(printable("a\x1b[2J\r\n\tb\x7f"), R"(a\x1b[2J\x0d\x0a\x09b\x7f)");
  CHECK_EQUAL(printable(std::string{"a\0b", 3}), R"(a\x00b)");
  CHECK_EQUAL(printable("\xc2\x9b \xe2\x80\xa8"), R"(\u009b \u2028)");
  const std::string right_to_left_override{'\xe2', '\x80', '\xae'};
  CHECK_EQUAL(printable(right_to_left_override), R"(\u202e)");
  CHECK_EQUAL(printable("café 日本 \\ \""), "café 日本 \\ \"");
  // Alone, this byte starts an escape sequence in some terminals.
  CHECK_EQUAL(printable("a\x9bz"), "az");
}

CAF_TEST(printable JSON means what it meant) {
  const std::string text = "a\x7f\xc2\x9bé";
  const auto safe = printable_json('"' + text + '"');
  CHECK_EQUAL(safe, R"("a\u007f\u009bé")");
  CHECK_EQUAL(parsed(safe).root().text(), text);
}

CAF_TEST(spans are brief) {
  for (const auto& [span, text] : std::map<duration, std::string>{{-1s, "0ms"},
                                                                  {10us, "<1ms"},
                                                                  {999ms, "999ms"},
                                                                  {59'999ms, "59.9s"},
                                                                  {61s, "1m1s"},
                                                                  {185min, "3h5m"},
                                                                  {50h, "2d2h"}})
    CHECK_EQUAL(brief(span), text);
}

CAF_TEST(only a time is read as one) {
  const auto read = [](const std::string& text) {
    return json::decode('"' + text + '"', [](json::view in) { return read_time(in); });
  };
  CHECK_EQUAL(to_micro_timestamp(value_of(read("2026-02-03T04:05:06.000007Z"))),
              "2026-02-03T04:05:06.000007Z");
  CHECK_EQUAL(time_of_day(value_of(read("2026-02-03T04:05:06Z"))), "04:05:06.000");
  for (const auto* text : {"", "soon", "2026-02-03", "2026-02-03T04:05:06", "9999-01-01T00:00:00Z"})
    CHECK_CONTAINS(error_of(read(text)).message, "is not a time");
}

CAF_TEST(text is cut between letters) {
  CHECK_EQUAL(fitted("ééé", 3), "ééé");
  CHECK_EQUAL(fitted("éééé", 3), "éé…");
  CHECK_EQUAL(fitted("éé", 1), "…");
  CHECK_EQUAL(fitted("é", 0), "");
}

CAF_TEST(the table shows an error only while the actor suffers from it) {
  CHECK_EQUAL(page(render_table(parsed(actors_json).root(), unlimited)), R"(
ACTOR                 STATE        MAILBOX  RECONCILES  ERRORS  RESTARTS  TIME  REMARK
HTTPRoute/shop/cart   backing_off  2        14          3       1         1.2s  TEXT
HTTPRoute/blog/home   idle         0        1           0       0         <1ms
Supervisor/HTTPRoute  idle         0        0           0       0         -
Watcher/TEXT          starting     0        0           0       0         -     TEXT)");
}

CAF_TEST(a long id keeps its end and leaves room for the figures) {
  const auto actors = parsed(actors_json, std::string(200, 'a') + "12345678");
  const auto text = page(render_table(actors.root(), 100));
  CHECK_CONTAINS(text, "aaa…12345678  starting");
  CHECK_CONTAINS(text, "1.2s");
}

CAF_TEST(the tree keeps the supervisors of what is wanted) {
  CHECK_EQUAL(tree_of(actors_json, "HTTPRoute/blog/home", false),
              lines{"Supervisor/HTTPRoute", "└─ HTTPRoute/blog/home"});
  CHECK_EQUAL(tree_of(actors_json, "Supervisor/HTTPRoute", false), lines{"Supervisor/HTTPRoute"});
  CHECK_EQUAL(tree_of(actors_json, "Supervisor/HTTPRoute", true),
              lines{"Supervisor/HTTPRoute", "├─ HTTPRoute/shop/cart", "└─ HTTPRoute/blog/home"});
}

CAF_TEST(an orphan is a root and a cycle ends) {
  const std::string actors = R"([{"id": "A/orphan", "parent": "A/gone", "state": "idle"},
    {"id": "A/loop", "parent": "A/loop", "state": "idle"}])";
  CHECK_EQUAL(tree_of(actors, "A/orphan", true), lines{"A/orphan"});
}

CAF_TEST(one actor has its facts and links) {
  const auto text = page(render_actor(parsed(actor_json).root(), 80));
  CHECK_EQUAL(text.substr(0, text.find("\nTimeline")), R"(
Actor       HTTPRoute/shop/cart
State       reconciling: TEXT
Supervisor  Supervisor/HTTPRoute
Mailbox     1
Reconciles  1
Errors      1
Restarts    0
Last error  TEXT
Next run    in 1m4s

Conditions
  !  Gateway shop/web  Accepted=False  NoMatchingParent  3.0s ago  TEXT

Depends on
  Gateway/shop/web  (TEXT)
  and 200 more

Depended on by
  LoadBalancer/TEXT  (its rules)
)");
}

CAF_TEST(the timeline is drawn to scale) {
  // 41 columns for 10 s.
  CHECK_EQUAL(page(render_timeline(parsed(actor_json).root(), 57)), R"(
  events      │▼       ▼                           ▼    │
  reconciles  │    xxxxxxxxx                   ▒▒▒▒▒▒▒▒▒│
              └─────────────────────────────────────────┘
              10:00:00.000       10.0s       10:00:10.000

  10:00:01.000  2.0s  FAILED: TEXT
    ▼ 10:00:00.000  TEXT
    and 4 more events
    │██████                  │  450ms  kubernetes  TEXT
    │            ░░░░░░░░░░░░│  990ms  wait        work request

  10:00:08.000  2.0s  still running
    ▼ 10:00:02.000  Service changed

  Queued for the next reconcile
    ▼ 10:00:09.000  TEXT)");
}

CAF_TEST(a timeline may be empty or take no time or be long) {
  const auto timeline_of = [](std::size_t count) {
    const strings reconciles(count,
                             R"({"start": "2026-01-01T10:00:00Z", "end": "2026-01-01T10:00:00Z"})");
    const auto actor =
        parsed(R"({"now": "2026-01-01T10:00:00Z", "timeline": [)" + joined(reconciles, ",") + "]}");
    return page(render_timeline(actor.root(), 1));
  };
  CHECK_EQUAL(timeline_of(0), "");
  CHECK_CONTAINS(timeline_of(1), "reconciles  │█ ");
  CHECK_CONTAINS(timeline_of(30), "The last 8 of 30 reconciles");
}

CAF_TEST(top puts writes in flight first and counts what it leaves out) {
  const auto text = page(texts_of(render_top(sample_snapshot(), sort_orders.back(), {12, 70})));
  CHECK_EQUAL(text, R"(
10:00:10 UTC  troupe-1 (standby)  leader TEXT, elected 2m10s ago
Replicas
  TEXT      leader   ready      TEXT
  troupe-1  standby  not ready        started 2.0s ago
Needs attention
  error    HTTPRoute/shop/cart: TEXT
  and 119 more
Load balancers
  shop/TEXT    192.0.2.1  ACTIVE  writing: TEXT
  ocid1.quiet                     no write in flight
Actors: 4000, by time
ACTOR                 STATE        MAILBOX  RECONCILES  ERRORS  RESTA…)");
}

CAF_TEST(top fills a screen of any size and no more) {
  const auto latest = sample_snapshot(std::string(300, 'w'));
  for (const std::size_t rows : {1, 2, 7, 24, 200})
    for (const std::size_t columns : {1, 2, 30, 80, 500}) {
      const auto text = texts_of(render_live_top(latest, {}, sort_orders[0], {rows, columns}));
      CHECK_EQUAL(text.size(), rows);
      CAF_CHECK(std::ranges::all_of(text, [&](auto& line) { return width_of(line) <= columns; }));
    }
}

CAF_TEST(a disconnected top says why above what it knew) {
  const failure gone{fault::unreachable, "no answer\nforward the port"};
  const auto drawn = render_live_top(sample_snapshot(), gone, sort_orders[0], {24, 80});
  CHECK_CONTAINS(drawn.at(0).text, "Disconnected");
  CHECK_EQUAL(drawn.at(2).text, "forward the port");
  CHECK_CONTAINS(drawn.at(3).text, "troupe-1 (standby)");
  CAF_CHECK(drawn.at(3).look == tone::stale);
  CHECK_EQUAL(drawn.back().text,
              "q quit  Sort: a actor s state m mailbox r reconciles e errors x restarts t time");
}

CAF_TEST(no view lets a text drive the terminal) {
  const std::string hostile = R"(\u001b[2J\n\u009b)";
  const auto actors = parsed(actors_json, hostile);
  for (const auto& text :
       {render_table(actors.root(), unlimited),
        render_tree(actors.root(), {"HTTPRoute/shop/cart"}, true, unlimited),
        render_actor(parsed(actor_json, hostile).root(), unlimited),
        texts_of(render_top(sample_snapshot(hostile), sort_orders[0], {50, unlimited}))}) {
    CHECK_CONTAINS(page(text), R"(\x1b[2J\x0a\u009b)");
    for (const auto& line : text)
      CHECK_EQUAL(printable(line), line);
  }
}

CAF_TEST(an address is taken as people type it) {
  for (const auto* typed : {"8090", ":8090", " 127.0.0.1:8090\n", "http://127.0.0.1:8090/",
                            "http://127.0.0.1:8090/?a=b#/actors"}) {
    const auto address = value_of(console_url(typed)).below({"api"});
    CHECK_EQUAL(address.authority + address.target, "127.0.0.1:8090/api");
    CAF_CHECK(!address.is_secure);
  }
  for (const auto* typed : {"", "ftp://host", "host:port", "99999"})
    CHECK_CONTAINS(error_of(console_url(typed)).message, "--console");
}

CAF_TEST(filters are sent as the API spells them) {
  const loopback_server console{{the_overview, respond(200, "[]")}};
  const auto text = ask(console, {.filter = {"gatewayclasses", "shop", "Backing-Off", "time"}});
  CHECK_EQUAL(value_of(text), lines{"No actor matches."});
  CHECK_EQUAL(console.request_lines().at(1), "GET /api/actors?kind=GatewayClass&namespace=shop&"
                                             "state=backing_off&sort=reconcileMs&order=desc");
  CHECK_CONTAINS(error_of(ask(console, {.filter = {.state = "sad"}})).message, "quarantined");
  CHECK_CONTAINS(error_of(ask(console, {.filter = {.sort = "size"}})).message, "mailbox");
}

CAF_TEST(a bare kind lists that kind) {
  const loopback_server console{{the_overview, respond(200, "[ ]\n"), the_overview}};
  CHECK_EQUAL(value_of(ask(console, {.id = "httproute", .as_json = true})), lines{"[]"});
  CHECK_CONTAINS(console.request_lines().at(1), "?kind=HTTPRoute&");
  CHECK_EQUAL(error_of(ask(console, {.id = "pod"})).message,
              "there is no actor of the kind pod. There are: HTTPRoute, GatewayClass, Gateway");
}

CAF_TEST(an id may be typed as for kubectl) {
  const loopback_server console{
      {the_overview, not_found, respond(200, actors_json), respond(200, actor_json)}};
  const auto text = ask(console, {.filter = {.ns = "shop"}, .id = "httproutes/Cart"});
  CHECK_CONTAINS(page(value_of(text)), "Timeline");
  CHECK_EQUAL(console.request_lines().at(3), "GET /api/actors/HTTPRoute%2Fshop%2Fcart");
}

CAF_TEST(an unknown id gets suggestions) {
  const loopback_server console{
      {the_overview, not_found, respond(200, R"([{"id": "HTTPRoute/shop/cart"}])")}};
  CHECK_EQUAL(error_of(ask(console, {.id = "httproute/cart"})).message,
              "there is no actor HTTPRoute/cart. Did you mean HTTPRoute/shop/cart?");
}

CAF_TEST(a token file may have a byte order mark and a line break) {
  const scratch_folder files;
  const loopback_server console{{respond(401), respond(401)}};
  const auto with_token = [&](const std::string& content) {
    return error_of(ask(console, {.console = {.token_file = files.write("token", content)}}));
  };
  CHECK_CONTAINS(with_token("\xef\xbb\xbfsesame\r\n").message, "refuses the token in");
  CHECK_EQUAL(console.requests().at(0).headers.at("authorization"), "Bearer sesame");
  CHECK_CONTAINS(with_token("\n").message, "must hold a token");
  CHECK_CONTAINS(with_token("two\nlines").message, "on one line");
  CHECK_CONTAINS(error_of(ask(console, {})).message, "--token-file");
}

CAF_TEST(a failure says what to do and stays text) {
  const loopback_server console{{respond(200, "<html>"), respond(404, "not found"),
                                 respond(200, "[1]"), respond(403, R"({"error": "\u001b[2J"})")}};
  for (int wrong_server = 0; wrong_server < 3; ++wrong_server)
    CHECK_CONTAINS(error_of(ask(console, {})).message, "Check --console");
  CHECK_EQUAL(error_of(ask(console, {})).message, R"(\x1b[2J)");
  CHECK_CONTAINS(error_of(ask(console, {})).message, "port-forward deployment/troupe 8090");
}

} // namespace terminal_suite
