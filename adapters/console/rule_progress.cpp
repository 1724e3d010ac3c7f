#include "adapters/console/rule_progress.hpp"

#include "actors/rules/compile/compile.hpp"
#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/place/proxy_readiness.hpp"

#include <algorithm>

namespace troupe::console {
namespace {

using stage = rule_state::stage;
using progress = route_outcome::progress;

/// Names do not count, since a rule's changes with its place in its route.
bool has_rule_like(const rules::rule_list& listed, const oci::routing_rule& rule) {
  return std::ranges::any_of(listed, [&](const oci::routing_rule& each) {
    return each.condition == rule.condition && each.backend_set == rule.backend_set;
  });
}

bool has_listeners_for(rules::placed_route route, int port,
                       const rules::listener_readiness& listeners) {
  std::erase_if(route.hosts, [port](const listen_point& point) { return point.port != port; });
  return listeners.serves(route) && !listeners.awaits_policy_rules(route);
}

/// A weighted set keeps its name when its weights change, so only its backends can tell.
bool has_set_for(const rules::table_entry& entry, const std::string& set,
                 const rules::comparison& compared) {
  const auto* const group = entry.backends();
  return group != nullptr && !group->identity.empty()
             ? rules::backends_in(compared.observed, set)
                   == rules::backends_in(compared.wanted, set)
             : rules::is_filled(compared, set);
}

} // namespace

json::object& rule_state::add_to(json::object& encoded) const {
  constexpr std::array names{"live", "pending", "failed", "unknown"};
  return encoded.add("state", names.at(static_cast<std::size_t>(at)))
      .add_or_null("stateReason", reason);
}

rule_progress::rule_progress(const load_balancer_debug_state& shown, const rules::assessment& state)
    : shown_(shown), state_(state) {
  const auto& known = shown.known;
  if (!known.observed || !known.serving)
    return;
  const auto& desired = state.desired;
  const rules::comparison compared{desired.wanted, known.observed->config, desired.ours,
                                   known.limits};
  const rules::route_judge judge{known.id,        compared,       state.placed,
                                 desired.remarks, shown.failures, *known.supply};
  for (const auto& outcome : judge.all_outcomes())
    outcomes_[outcome.report->id()] = outcome;
  const rules::listener_readiness listeners{compared};
  for (const auto& [port, table] : state.placed.tables)
    if (!state.placed.is_passed(port))
      check_rules_on(port, compared, listeners);
}

void rule_progress::check_rules_on(int port, const rules::comparison& compared,
                                   const rules::listener_readiness& listeners) {
  const auto& placed = state_.placed;
  const auto& naming = compared.ours.naming;
  const auto is_in_doubt = [this](const rules::table_entry& entry) {
    return entry.route && outcomes_.at(entry.route->id()).state != progress::serving;
  };
  const auto require = [&](const rules::table_entry& entry, bool is_met) {
    auto& ports = is_in_place_[{entry.route->id(), entry.rule_index}];
    ports[port] = is_met && find_or(ports, port, true);
  };
  for (const auto& entry : placed.tables.at(port) | std::views::filter(is_in_doubt)) {
    const auto& route = placed.routes.at(entry.route->meta.key);
    const bool is_proxied = entry.proxied() != nullptr;
    const bool is_reached = has_listeners_for(route, port, listeners)
                            && (!is_proxied || reaches_proxy(route, port, compared));
    const bool is_unconfirmed =
        is_reached && is_proxied && !rules::is_loaded(route, *shown_.known.supply->proxy->loaded);
    if (is_unconfirmed)
      unconfirmed_.emplace(entry.route->id(), entry.rule_index);
    require(entry, is_reached && !is_unconfirmed);
  }

  const auto& wanted = rules::rules_in(compared.wanted, naming.for_port(port));
  const auto& held = rules::rules_in(compared.observed, naming.for_port(port));
  for (const auto& [name, condition, set, entry] : rules::compile_rules(placed, port, naming)) {
    const auto rule = std::ranges::find(wanted, name, &oci::routing_rule::name);
    if (rule != wanted.end() && !rules::is_probe(*rule) && entry != nullptr && is_in_doubt(*entry))
      require(*entry,
              has_rule_like(held, *rule) && has_set_for(*entry, rule->backend_set, compared));
  }
}

/// OCI reaches the proxy, and keeps no old rule that takes the route from it.
bool rule_progress::reaches_proxy(const rules::placed_route& route, int port,
                                  const rules::comparison& compared) const {
  const auto& supply = *shown_.known.supply;
  const auto& naming = compared.ours.naming;
  const auto is_left_over = [&](const oci::routing_rule& rule) {
    return rules::owner_of(rule) == route.tag && !rules::is_probe(rule)
           && !has_rule_like(rules::rules_in(compared.wanted, naming.for_port(port)), rule);
  };
  return supply.proxy && outcomes_.at(route.report->id()).state != progress::no_proxy
         && rules::health_of_proxy(supply, naming) == health_state::healthy
         && std::ranges::none_of(rules::rules_in(compared.observed, naming.for_port(port)),
                                 is_left_over);
}

rule_state rule_progress::while_unread() const {
  const auto& why = shown_.failures.overall;
  return {stage::unknown, why ? "OCI cannot be read: " + to_string(*why)
                              : "this replica has not read what OCI holds"};
}

rule_state rule_progress::of_rule(const route_id& route, std::size_t index,
                                  std::optional<int> port) const {
  const auto* const outcome = find_or_null(outcomes_, route);
  if (outcome == nullptr)
    return while_unread();
  const auto& ports = find_or_empty(is_in_place_, std::pair{route, index});
  const auto is_in_place = [&](const auto& each) { return each.second; };
  // A port that is passed through is not among them, and is left to the route's verdict.
  const auto port_count = state_.placed.routes.at(outcome->report->meta.key).sizes.size();
  if (port ? find_or(ports, *port, false)
           : ports.size() >= std::max<std::size_t>(port_count, 1)
                 && std::ranges::all_of(ports, is_in_place))
    return {};
  if (outcome->state == progress::failed || outcome->state == progress::no_proxy)
    return {stage::failed, outcome->detail};
  // The proxy is asked about a route only between writes, though it loads one at once.
  const std::string lacking = unconfirmed_.contains({route, index})
                                  ? "the proxy has not confirmed it yet. It may be serving already"
                                  : "its listener, routing rule or backends are not in place yet";
  // Failing health checks are the verdict even on a route that is still being written.
  if (outcome->state == progress::unhealthy && !ports.empty())
    return {stage::pending, lacking};
  if (!outcome->is_on_its_way())
    return {};
  return {stage::pending, outcome->detail.empty() ? lacking : outcome->detail.str()};
}

rule_state rule_progress::of_answer(const rules::explanation& told, int port) const {
  if (!shown_.known.observed)
    return while_unread();
  if (told.winner) {
    if (auto own = of_rule(told.winner->route, told.winner->rule, port); own.at != stage::live)
      return own;
  } else if (!has_listeners_as_planned(port)) {
    return {stage::pending, "OCI does not hold this port's listeners as planned"};
  }
  if (may_be_shadowed(told, port))
    return {stage::pending, "OCI's rules for this port differ from the plan, so another rule may "
                            "take the request"};
  return {};
}

bool rule_progress::has_listeners_as_planned(int port) const {
  const auto on_port = [&](const oci::configuration& config) {
    return filtered(rules::oci_listeners_in(config, shown_.known.ours.naming),
                    [&](const auto& each) { return each.first.port == port; });
  };
  return on_port(state_.desired.wanted) == on_port(shown_.known.observed->config);
}

/// OCI's conditions are only text here, so any rule that is to go might match the request.
bool rule_progress::may_be_shadowed(const rules::explanation& told, int port) const {
  const auto policy = shown_.known.ours.naming.for_port(port);
  const auto& wanted = rules::rules_in(state_.desired.wanted, policy);
  auto held = rules::rules_in(shown_.known.observed->config, policy);
  // Without its guard, a request for the proxy goes to a rule below.
  if (told.via == rules::taken_by::guard && held != wanted)
    return true;
  // No rule after the winner's gets a turn.
  if (told.winner && told.served_by == rules::server::oci)
    while (!held.empty() && rules::owner_of(held.back()) != rules::tag_of(told.winner->route))
      held.pop_back();
  return std::ranges::any_of(held, [&](const oci::routing_rule& rule) {
    return !rules::is_probe(rule) && !has_rule_like(wanted, rule);
  });
}

} // namespace troupe::console
