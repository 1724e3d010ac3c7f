#define CAF_SUITE fallback_properties

#include "actors/rules/progress/route_changes.hpp"
#include "actors/rules/status/reasons.hpp"
#include "adapters/oci/wire.hpp"
#include "messages/proxy/listener_header.hpp"
#include "test/actors/world/oci_checks.hpp"
#include "test/unit/support/checks.hpp"
#include "test/unit/support/property.hpp"
#include "test/unit/support/relay.hpp"

namespace fallback_properties_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

constexpr auto proxied = scenario::variety::proxied;

std::size_t from(int least, int choices) {
  return static_cast<std::size_t>(least) + static_cast<std::size_t>(below(choices));
}

oci::limits few_slots() {
  return {.backend_sets = from(2, 5), .conditions_per_policy = one_in(3) ? 200 : from(4, 40)};
}

oci::limits little_of_everything() {
  auto limits = few_slots();
  limits.listeners = 4;
  limits.hostnames = 2;
  limits.rule_set_rules = from(4, 5);
  limits.rules_per_rule_set = from(1, 4);
  return limits;
}

struct probe {
  int port = 0;
  web_request request;
};

/// Why the proxy serves each rule, by the route's key and the rule's index. Empty if OCI does.
using proxy_split = std::map<std::pair<object_key, std::size_t>, std::string>;

/// A load balancer that has settled, with a proxy that learns of each change at once. About half of
/// its Services have ordinary Pods.
struct installation {
  explicit installation(const oci::limits& limits, bool has_fallback = true)
      : model(serving_all_of(cluster, limits)) {
    for (const auto& [name, pods] : model.ready)
      if (one_in(2))
        model.stop_delays[name] = 0s;
    install_proxy(model);
    apply(has_fallback);
    model.observed = model.wanted();
    finish_writes();
  }

  void apply(bool has_fallback = true) {
    model.gateways = cluster.inputs();
    set_fallback(model, has_fallback, placement);
    load_table();
  }

  void load_table() {
    table = table_of(cluster, model);
    model.supply.proxy->loaded = table.holds;
  }

  /// Replaces, adds or removes one HTTPRoute. Returns its key.
  object_key edit_a_route(bool is_removal) {
    const auto fresh = any_http_route(1 + below(7), proxied);
    std::erase_if(cluster.routes, [&](const auto& each) { return each->id() == fresh->id(); });
    if (!is_removal)
      cluster.routes.push_back(fresh);
    apply();
    return fresh->meta.key;
  }

  void finish_writes(const std::function<void()>& after_each = [] {}) {
    origin = model.observed;
    writes.clear();
    while (const auto next = model.step(below(2) == 0)) {
      writes.push_back(to_string(next->change));
      insist(writes.size() < 200, "the writes never end");
      // What OCI holds has a say in which listeners are refused.
      load_table();
      insist(is_proxy_guarded(model), "a listener leads to the proxy without its header");
      after_each();
    }
    for (const auto& target : model.differences())
      insist(false, "the writes ended with " + target + " not as wanted");
  }

  /// Empty if nothing listens.
  std::string protocol_on(int port) const {
    const auto* listener = test::listener_meeting(model.observed, port, "");
    return listener == nullptr ? "" : listener->protocol;
  }

  std::vector<probe> any_probes() const {
    std::vector<probe> probes;
    for (int count = 0; count < 48; ++count) {
      const int port = scenario_ports.at(static_cast<std::size_t>(count % 2));
      if (protocol_on(port).empty())
        continue;
      auto request = any_request(one_in(3) ? 8080 + below(10) : port);
      request.method = one_of({"GET", "POST"});
      if (protocol_on(port) == oci::grpc_protocol)
        request.headers["content-type"] = "application/grpc";
      probes.push_back({port, std::move(request)});
    }
    return probes;
  }

  reception send(const probe& each) const { return relay(model, table, each.port, each.request); }

  void expect(const probe& each, const std::vector<reception>& allowed) const {
    if (const auto given = send(each); std::ranges::count(allowed, given) == 0)
      insist(false, describe(each.port, each.request) + " gets " + given.text() + " and not "
                        + allowed.front().text() + " or " + allowed.back().text());
  }

  void expect_specified_answers() const {
    const specification due{cluster, model};
    for (const auto& each : any_probes()) {
      const auto answers = due.answers_to(each.port, each.request);
      expect(each, {answers.begin(), answers.end()});
    }
  }

  /// Only the rules that have backends. A redirect's place is a matter of its listener.
  proxy_split split() const {
    proxy_split reasons;
    for (auto [key, route] : model.placed().routes)
      for (std::size_t index = 0; index < route.report->rules.size(); ++index)
        if (route.report->rules[index].backends && !route.is_turned_away())
          reasons[{key, index}] = route.proxied_rules.contains(index)
                                      ? rules::describe(*route.proxied_rules.at(index))
                                      : "";
    return reasons;
  }

  void insist(bool holds, std::string otherwise) const {
    if (holds)
      return;
    for (const auto& each : writes)
      otherwise += "\n  " + each;
    demand(false, otherwise + "\nfrom " + oci::encode(origin).str() + "\nnow "
                      + oci::encode(model.observed).str() + "\nwanted "
                      + oci::encode(model.wanted()).str());
  }

  std::string placement = one_of({"Direct", "Direct", "Auto"});
  scenario cluster{proxied};
  simulation model;
  proxy_table table;
  oci::configuration origin;
  strings writes;
};

// -- Where rules are served -----------------------------------------------------------------------

/// What OCI holds has a say, so it starts from another scenario.
void oci_and_proxy_equal_specification() {
  installation site{little_of_everything()};
  site.expect_specified_answers();
  site.cluster.routes = scenario{proxied}.routes;
  site.apply();
  site.finish_writes();
  site.expect_specified_answers();
  for (const auto& [key, route] : site.model.placed().routes)
    demand(!route.rejected, "a route is refused");
}

void order_makes_no_difference() {
  installation site{little_of_everything()};
  site.edit_a_route(false);
  const auto wanted = site.model.wanted();
  const auto table = site.table;
  shuffle(site.cluster.gateways);
  shuffle(site.cluster.sets);
  shuffle(site.cluster.routes);
  site.apply();
  demand(site.model.wanted() == wanted, "the order changed what OCI is to hold");
  demand(site.table == table, "the order changed the proxy's table");
}

/// Placement has no memory but OCI, so each step is what a new leader would see.
void restarts_move_nothing() {
  installation site{few_slots()};
  for (int edits = 1 + below(3); edits > 0; --edits)
    site.edit_a_route(one_in(4));
  const auto policies = site.model.wanted().policies;
  site.finish_writes([&] {
    site.insist(site.model.wanted().policies == policies,
                "the desired state changed on the way to it");
  });
}

/// With conditions to spare, only an edited rule that hides one of them, or is closed, puts it out.
void edits_move_others_only_into_freed_slots() {
  const bool is_removal = one_in(3);
  installation site{is_removal
                        ? few_slots()
                        : oci::limits{.backend_sets = from(2, 3), .conditions_per_policy = 9999}};
  const auto before = site.split();
  const auto protocol = site.protocol_on(443);
  const auto edited = site.edit_a_route(is_removal);
  site.finish_writes();
  if (site.protocol_on(443) != protocol)
    return;
  const bool has_freed_a_slot = std::ranges::any_of(site.origin.backend_sets, [&](auto& set) {
    return !site.model.observed.backend_sets.contains(set.first);
  });
  for (const auto& [rule, why] : site.split()) {
    if (rule.first == edited)
      continue;
    const auto& why_before = before.at(rule);
    const auto name = "rule " + std::to_string(rule.second) + " of " + rule.first.name;
    if (why_before.empty())
      site.insist(
          why.empty()
              || (!is_removal && (has_text{}(why, "cannot tell") || has_text{}(why, "closed"))),
          name + " has left OCI");
    else if (has_text{}(why_before, "backend sets"))
      site.insist(!why.empty() || has_freed_a_slot, name + " has moved into no freed slot");
  }
}

// -- How they get there ---------------------------------------------------------------------------

/// Each request that `matters` gets, after every write, what it got at first or gets at last.
void check_each_write(installation& site, const std::function<void(installation&)>& change,
                      const std::function<bool(const reception&, const reception&)>& matters) {
  auto ahead = site;
  change(ahead);
  ahead.finish_writes();
  std::vector<std::pair<probe, std::vector<reception>>> watched;
  for (const auto& each : site.any_probes())
    if (ahead.protocol_on(each.port) == site.protocol_on(each.port)
        && matters(site.send(each), ahead.send(each)))
      watched.push_back({each, {site.send(each), ahead.send(each)}});
  site.cluster = ahead.cluster;
  site.model.gateways = ahead.model.gateways;
  site.model.limits = ahead.model.limits;
  site.load_table();
  const auto check = [&] {
    for (const auto& [each, allowed] : watched)
      site.expect(each, allowed);
  };
  check();
  site.finish_writes(check);
}

void moving_rules_fails_no_request() {
  installation site{few_slots()};
  check_each_write(
      site, [](installation& changed) { changed.edit_a_route(one_in(4)); },
      [](const reception&, const reception&) { return true; });
}

void switching_fails_no_request(bool is_turned_on) {
  installation site{one_in(2) ? few_slots() : oci::limits{}, !is_turned_on};
  // OCI alone serves a request rightly if it answers as the two do together.
  check_each_write(
      site, [&](installation& changed) { changed.apply(is_turned_on); },
      std::equal_to<reception>{});
  if (site.model.observed.listeners.empty())
    return;
  site.insist(site.model.placed().stage
                  == (is_turned_on ? rules::fallback_stage::on : rules::fallback_stage::off),
              "the switch was never finished");
  if (is_turned_on)
    site.expect_specified_answers();
  else
    site.insist(lacks{}(oci::encode(site.model.observed).str(), listener_header),
                "the header is left behind");
}

// -- What is judged again -------------------------------------------------------------------------

struct judgement {
  rules::outcome_basis basis;
  std::map<object_key, route_outcome> outcomes;
};

/// As on a board, a report that is as it was keeps its pointer.
void keep_pointers(simulation& model, const judgement& before) {
  for (auto& gateway : model.gateways)
    for (auto& route : gateway.routes) {
      auto named = *route;
      append(named.services, route->services_in_use());
      const auto& old = find_or_empty(before.outcomes, route->meta.key).report;
      route = old && *old == named ? old : share(named);
    }
}

judgement judge_all(simulation model, const judgement& before, const rules::failures& known) {
  keep_pointers(model, before);
  auto supply = supply_of(model);
  for (auto& [key, report] : supply.services)
    if (const auto old =
            before.basis.supply ? find_or_empty(before.basis.supply->services, key) : nullptr;
        old && *old == *report)
      report = old;
  const auto desired = model.desired_state();
  const auto placed = share(model.placed());
  const rules::comparison state{desired.wanted, model.observed, desired.ours, model.limits};
  const rules::route_judge judge{"lb", state, *placed, desired.remarks, known, supply};
  judgement made{{placed, share(supply), judge.grounds()}};
  for (const auto& [key, route] : placed->routes)
    made.outcomes[key] = judge.outcome_of(route);
  return made;
}

void change_something(installation& site, rules::failures& known) {
  auto& model = site.model;
  auto& proxy = model.supply.proxy.value();
  const auto service = one_of(map_to_vector(model.ready, [](auto& each) { return each.first; }));
  const std::vector<std::function<void()>> changes{
      [&] { site.edit_a_route(one_in(4)); },
      [&] { model.step(); },
      [&] { model.ready[service].clear(); },
      [&] { site.load_table(); },
      [&] { std::erase_if(proxy.loaded.edit(), [](auto& /*each*/) { return one_in(4); }); },
      [&] { proxy.failure_message += "!"; },
      [&] { known.overall = failure{fault::unavailable, "OCI is down"}; },
      [&] {
        auto checks = proxy.checks.copy().value_or(checks_by_port{});
        for (const auto& [name, pods] : model.ready)
          checks.try_emplace({{"shop", name}, 80}, check_results{pods});
        checks[{{"shop", service}, 80}] = {.failing = model.ready[service]};
        proxy.checks = checks;
      }};
  one_of(changes)();
}

std::size_t spared_routes = 0;

void only_affected_routes_get_other_outcomes() {
  installation site{few_slots()};
  rules::failures known;
  const judgement none{{.common = {.ours = site.model.ours}}};
  auto before = judge_all(site.model, none, known);
  for (int step = 0; step < 8; ++step) {
    change_something(site, known);
    auto now = judge_all(site.model, before, known);
    const auto [affected, gone] = rules::route_changes_between(before.basis, now.basis);
    for (const auto& key : gone)
      before.outcomes.erase(key);
    for (const auto* route : affected)
      before.outcomes[route->report->meta.key] = now.outcomes.at(route->report->meta.key);
    site.insist(before.outcomes == now.outcomes, "an outcome has gone stale");
    spared_routes += now.outcomes.size() - affected.size();
    before = std::move(now);
  }
}

} // namespace

CAF_TEST(a route that no change affects keeps its outcome) {
  CHECK_EQUAL(counterexample(60, only_affected_routes_get_other_outcomes), "");
  CAF_CHECK_GREATER(spared_routes, 100U);
}

CAF_TEST(OCI and the proxy together serve as the specification says) {
  CHECK_EQUAL(counterexample(150, oci_and_proxy_equal_specification), "");
}

CAF_TEST(the order of the inputs changes neither OCI nor the table) {
  CHECK_EQUAL(counterexample(100, order_makes_no_difference), "");
}

CAF_TEST(a restart after any write moves no rule) {
  CHECK_EQUAL(counterexample(150, restarts_move_nothing), "");
}

CAF_TEST(an edit moves other rules only into a slot that it freed) {
  CHECK_EQUAL(counterexample(150, edits_move_others_only_into_freed_slots), "");
}

CAF_TEST(each request gets its old answer or its new one while rules move) {
  CHECK_EQUAL(counterexample(150, moving_rules_fails_no_request), "");
}

CAF_TEST(turning the fallback on fails no request to a rule that OCI serves) {
  CHECK_EQUAL(counterexample(100, [] { switching_fails_no_request(true); }), "");
}

CAF_TEST(turning the fallback off fails no request to a rule that OCI serves) {
  CHECK_EQUAL(counterexample(100, [] { switching_fails_no_request(false); }), "");
}

} // namespace fallback_properties_suite
