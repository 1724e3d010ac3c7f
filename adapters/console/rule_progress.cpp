#include "adapters/console/rule_progress.hpp"

#include "actors/rules/compile/compile.hpp"
#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/progress/listener_readiness.hpp"

#include <algorithm>

namespace troupe::console {
namespace {

using stage = rule_state::stage;

/// Names do not count, since a rule's changes with its place in its route.
bool has_rule_like(const rules::rule_list& listed, const oci::routing_rule& rule) {
  return std::ranges::any_of(listed, [&](const oci::routing_rule& each) {
    return each.condition == rule.condition && each.backend_set == rule.backend_set;
  });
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
  for (const auto& outcome : rules::route_outcomes(known.id, compared, state.placed,
                                                   desired.remarks, shown.failures, *known.supply))
    outcomes_[outcome.report->id()] = outcome;
  find_held_rules(compared);
}

void rule_progress::find_held_rules(const rules::comparison& compared) {
  const auto& placed = state_.placed;
  const auto& naming = compared.ours.naming;
  const rules::listener_readiness listeners{compared};
  for (const auto& [port, table] : placed.tables) {
    if (placed.is_passed(port))
      continue;
    const auto& wanted = rules::rules_in(compared.wanted, naming.for_port(port));
    const auto& held = rules::rules_in(compared.observed, naming.for_port(port));
    for (const auto& [name, condition, set, entry] : rules::compile_rules(placed, port, naming)) {
      const auto rule = std::ranges::find(wanted, name, &oci::routing_rule::name);
      if (rule == wanted.end() || entry == nullptr || !entry->route || entry->proxied() != nullptr)
        continue;
      auto& is_held =
          is_held_.try_emplace({entry->route->id(), entry->rule_index}, true).first->second;
      is_held = is_held && has_rule_like(held, *rule)
                && rules::is_filled(compared, rule->backend_set)
                && listeners.serves(placed.routes.at(entry->route->meta.key));
    }
  }
}

rule_state rule_progress::while_unread() const {
  const auto& why = shown_.failures.overall;
  return {stage::unknown, why ? "OCI cannot be read: " + to_string(*why)
                              : "this replica has not read what OCI holds"};
}

rule_state rule_progress::of_rule(const route_id& route, std::size_t index) const {
  using progress = route_outcome::progress;
  const auto* const outcome = find_or_null(outcomes_, route);
  if (outcome == nullptr)
    return while_unread();
  const auto* const is_held = find_or_null(is_held_, std::pair{route, index});
  if (is_held != nullptr && *is_held)
    return {};
  if (outcome->state == progress::failed || outcome->state == progress::no_proxy)
    return {stage::failed, outcome->detail};
  if (is_held != nullptr)
    return {stage::pending, "OCI does not hold the rule, its backends or its listener yet"};
  if (!outcome->is_on_its_way())
    return {};
  return {stage::pending,
          outcome->detail.empty() ? "its route is not wholly in place yet" : outcome->detail};
}

rule_state rule_progress::of_answer(const rules::explanation& told, int port) const {
  if (!shown_.known.observed)
    return while_unread();
  if (told.winner) {
    if (auto own = of_rule(told.winner->route, told.winner->rule); own.at != stage::live)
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
