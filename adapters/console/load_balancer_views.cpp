#include "adapters/console/load_balancer_views.hpp"

#include "actors/edge/edge_actor.hpp"
#include "actors/load_balancer/display.hpp"
#include "actors/rules/diff/forecast.hpp"
#include "actors/rules/progress/health_progress.hpp"
#include "adapters/console/latest_reports.hpp"
#include "adapters/console/responses.hpp"
#include "adapters/console/rule_progress.hpp"
#include "adapters/oci/network_wire.hpp"
#include "adapters/views/explanation.hpp"
#include "adapters/views/parts.hpp"

#include <span>

namespace troupe::console {
namespace {

const std::string actor_kind = "LoadBalancer";

std::vector<shared<load_balancer_debug_state>> debug_states_in(const registry& actors) {
  std::vector<shared<load_balancer_debug_state>> debug_states;
  for (const auto& actor : actors.of_kind(actor_kind))
    if (auto shown = actor.showing<load_balancer_debug_state>())
      debug_states.push_back(std::move(shown));
  return debug_states;
}

std::vector<views::unattached_route> unattached_routes_in(const registry& actors) {
  std::vector<views::unattached_route> all;
  for (const auto& stats : actors.all_stats())
    if (const auto facts = stats->summary();
        !facts.remark.empty() || facts.kind == gateway::type.name)
      all.push_back({stats->read_wiring().subject, facts.remark,
                     facts.conditions ? *facts.conditions : std::vector<shown_condition>{}});
  return all;
}

/// The stage of the fallback proxy, which is empty until everyone has reported.
const char* stage_of(const rules::snapshot& known) {
  if (!known.serving)
    return "";
  static const oci::configuration nothing;
  const auto& present = known.observed ? known.observed->config : nothing;
  return views::name_of(
      rules::observe_usage(present, known.ours, *known.serving, *known.supply).stage);
}

bool is_network(const rules::snapshot& known) {
  return balancer_of(known.id) == balancer::network;
}

json::object in_brief(const shared<load_balancer_debug_state>& shown) {
  const auto& known = shown->known;
  const auto& observed = known.observed;
  const auto in_flight = shown->in_flight();
  return json::object{}
      .add("id", known.id)
      .add("actor", actor_id(actor_kind, known.id))
      .add("type", is_network(known) ? "network" : "loadBalancer")
      .add("gateways", json::array(rules::gateways_on(known)))
      .add("addresses", json::array(observed ? observed->addresses : std::vector<std::string>{}))
      .add_or_null("state", observed ? oci::name_of(observed->state) : "")
      .add_or_null("fallback", stage_of(known))
      .add_or_null("writing", in_flight ? in_flight->description : "")
      .add("writesKnown", in_flight || (observed && !shown->failures.overall));
}

json::object encode_write(const write_record& record) {
  return json::object{}
      .add("description", record.description)
      .add("changes", record.changes)
      .add("startedAt", to_micro_timestamp(record.started_at))
      .add_or_null("workRequest", record.work_request);
}

json::value encode_batch(const shared<write_record>& record) {
  return encode_write(*record)
      .add("endedAt", time_or_null(record->ended_at))
      .add_or_null("error", record->error);
}

json::value encode_expected(const rules::expected_write& next) {
  return json::object{}.add("description", to_string(next.change)).add("changes", next.changes);
}

/// What follows the write in flight.
rules::forecast look_ahead(const load_balancer_debug_state& shown,
                           const rules::desired_state& desired) {
  const auto& known = shown.known;
  if (!known.observed)
    return {{}, desired.wanted};
  auto config = known.observed->config;
  if (shown.writing)
    rules::apply(*shown.writing, config);
  return rules::forecast_for({desired.wanted, config, desired.ours, known.limits});
}

json::value encode_limits(const rules::snapshot& known, const oci::configuration& end_state) {
  const auto present = rules::count_slots(
      known.observed ? known.observed->config : oci::configuration{}, known.limits);
  const auto wanted = rules::count_slots(end_state, known.limits);
  std::vector<json::value> gauges;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const auto& [name, used, limit] = present.at(index);
    if (rules::has_slots(balancer_of(known.id), name))
      gauges.emplace_back(json::object{}
                              .add("name", name)
                              .add("used", known.observed ? json::value{used} : nullptr)
                              .add("wanted", wanted.at(index).used)
                              .add("limit", limit));
  }
  return json::array(gauges);
}

json::value encode_rules(const load_balancer_debug_state& shown, const rules::assessment& state,
                         const views::proxy_split& split) {
  if (split.all_rules.empty())
    return views::encode_rules(split);
  const rule_progress progress{shown, state};
  return json::array(split.all_rules, [&](const views::served_rule& rule) -> json::value {
    auto encoded = views::encode_rule(rule);
    return progress.of_rule(rule.route, rule.index).add_to(encoded);
  });
}

json::value encode_health(const rules::snapshot& known, const rules::placement& placed) {
  constexpr std::array states{"healthy", "unchecked", "unhealthy"};
  std::vector<json::value> all;
  if (known.observed && known.supply)
    for (const auto& [target, health] :
         rules::health_by_port(placed, *known.supply, known.ours.naming))
      all.emplace_back(json::object{}
                           .add("service", to_string(target.service))
                           .add("port", target.port)
                           .add("health", states.at(static_cast<std::size_t>(health))));
  return json::array(all);
}

/// Of the actors around the load balancer, those that it has.
json::value encode_edge(const registry& actors, const std::string& load_balancer_id) {
  std::vector<json::value> parts;
  for (const auto& part : {network_rules_part, firewall_part, logs_part}) {
    const auto id = actor_id(part, load_balancer_id);
    const auto actor = actors.find(id);
    const auto shown = actor ? actor->showing<edge_debug_state>() : nullptr;
    if (!shown)
      continue;
    const auto said = shown->report.shortfall.value_or(rejection{"Ready", shown->report.summary});
    parts.emplace_back(json::object{}
                           .add("part", part)
                           .add("actor", id)
                           .add("reason", said.reason)
                           .add("message", said.message)
                           .add("details", json::array(shown->report.details)));
  }
  return json::array(parts);
}

json::object in_full(const shared<load_balancer_debug_state>& shown, wall_time now) {
  const auto& known = shown->known;
  const auto state = known.serving ? rules::assess(known) : rules::assessment{{}, {known.ours}};
  const auto& desired = state.desired;
  const auto split = views::split_of(known, state);
  const auto ahead = look_ahead(*shown, desired);
  const auto* observed = known.observed ? &known.observed->config : nullptr;
  const auto encode_part = [](const views::part& each) { return to_json(each); };
  return in_brief(shown)
      .add("now", to_micro_timestamp(now))
      .add("readAt", time_or_null(shown->read_at))
      .add_or_null("waitingFor", shown->awaited)
      .add("errors", json::array(shown->errors()))
      .add("limits", encode_limits(known, ahead.end_state))
      .add("desired", known.serving ? json::value{oci::encode(known.id, desired.wanted)} : nullptr)
      .add("observed",
           observed != nullptr ? json::value{oci::encode(known.id, *observed)} : nullptr)
      .add("parts",
           json::array(views::compare(desired.wanted, observed, desired.ours, split), encode_part))
      .add("proxy", views::encode_proxy(split))
      .add("rules", encode_rules(*shown, state, split))
      .add("services", encode_health(known, state.placed))
      .add("inFlight",
           shown->in_flight() ? json::value{encode_write(*shown->in_flight())} : nullptr)
      .add("queue", json::array(ahead.writes, encode_expected))
      .add("batches",
           json::array(std::span{shown->writes}.subspan(shown->writing ? 1 : 0), encode_batch));
}

/// An answer that involves no load balancer is true as it stands.
rule_state state_of(const rules::explanation& told, int port,
                    const std::vector<load_balancer_debug_state>& load_balancers) {
  for (const auto& shown : load_balancers)
    if (shown.known.id == told.load_balancer) {
      const auto state = rules::assess(shown.known);
      return rule_progress{shown, state}.of_answer(told, port);
    }
  return {};
}

} // namespace

json::value list_load_balancers(const registry& actors) {
  return json::array(debug_states_in(actors), in_brief);
}

http::response show_load_balancer(const registry& actors, const std::string& id, wall_time now) {
  const auto actor = actors.find(actor_id(actor_kind, id));
  const auto shown = actor ? actor->showing<load_balancer_debug_state>() : nullptr;
  if (!shown)
    return error_response(404, "there is no load balancer " + id);
  auto current = *shown;
  current.known = latest_reports{actors}.update(*shown);
  return json_response(
      in_full(share(std::move(current)), now).add("edge", encode_edge(actors, id)));
}

http::response explain_request(const registry& actors, const http::incoming_request& request) {
  views::question asked{request.parameter("url"),
                        request.parameter("method"),
                        {},
                        request.parameter("gateway"),
                        request.parameter("client")};
  for (const auto& [name, value] : request.query)
    if (name == "header" && !value.empty())
      asked.headers.push_back(value);

  std::vector<load_balancer_debug_state> load_balancers;
  std::vector<std::string> caveats;
  const latest_reports reports{actors};
  for (const auto& shown : debug_states_in(actors)) {
    load_balancers.emplace_back(*shown).known = reports.update(*shown);
    if (!shown->awaited.empty())
      caveats.push_back("Load balancer " + shown->known.id + " is waiting for " + shown->awaited
                        + " to report, so its newest routes are left out.");
  }
  auto told = views::answer(asked, map_to_vector(load_balancers, &load_balancer_debug_state::known),
                            unattached_routes_in(actors));
  if (!told)
    return error_response(400, told.error().message);
  append(told->notes, caveats);
  auto encoded = views::to_json(*told);
  const auto port = views::to_request(asked)->port;
  return json_response(state_of(*told, port, load_balancers).add_to(encoded));
}

} // namespace troupe::console
