#include "actors/load_balancer/reporter.hpp"

#include "actors/rules/compile/proxy_set.hpp"
#include "actors/rules/edge/demand.hpp"
#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/progress/gates.hpp"
#include "actors/rules/progress/progress.hpp"
#include "messages/boards/grant_report.hpp"
#include "messages/boards/registration_report.hpp"
#include "messages/boards/set_health_demand.hpp"

namespace troupe {
namespace {

using action = gateway_intent::action;

} // namespace

selection<route_outcome> reporter::publish_routes(const rules::route_judge& judge,
                                                  shared<rules::placement> placed,
                                                  shared<rules::backend_supply> supply) {
  const auto before = std::move(basis_);
  basis_ =
      std::make_unique<rules::outcome_basis>(std::move(placed), std::move(supply), judge.grounds());
  if (before) {
    const auto [affected, gone] = rules::route_changes_between(*before, *basis_);
    self_.amend(
        of_this_term(map_to_vector(affected, [&](auto* each) { return judge.outcome_of(*each); })),
        map_to_vector(gone, [&](const auto& key) { return route_outcome::key_of(key, id_); }));
  } else {
    publish(judge.all_outcomes());
  }
  return self_.own_reports<route_outcome>();
}

void reporter::publish_gateways(const plan_basis& plan, const selection<route_outcome>& routes,
                                const rules::failures& known) const {
  const auto& [inputs, services, layout, observed, here, state] = plan;
  const bool is_changing = plan.is_to_be_destroyed() || observed.is_in_transition();
  const bool lacks_tags = plan.tag_write().has_value();
  const bool has_failed = observed.state == oci::lifecycle::failed && observed.addresses.empty();
  std::vector<gateway_outcome> outcomes;
  for (const auto& intent : inputs.intents) {
    auto& outcome = outcomes.emplace_back(rules::outcome_for(*intent, state, layout.placed, known));
    outcome.addresses = observed.addresses;
    outcome.is_held_here = here.holds(observed);
    outcome.is_met = outcome.is_met && !is_changing && (!lacks_tags || outcome.error);
    rules::assess_by_routes(outcome, routes.objects());
    rules::assess_by_proxy(outcome, state, layout.placed, services.supply);
    if (intent->wants == action::destroy)
      outcome.spared_because = plan.reason_to_spare(*intent).value_or("");
    if (!outcome.error && intent->wants == action::serve && has_failed)
      outcome.error = failure{fault::rejected, "load balancer " + id_ + " is in state FAILED"};
  }
  publish(std::move(outcomes));
}

void reporter::publish_to_helpers(const plan_basis& plan, bool has_held_routes) const {
  const auto& [inputs, services, layout, observed, here, state] = plan;
  const auto& supply = services.supply;
  publish_one(rules::registrations_in(state, layout.placed, supply, has_held_routes));
  const auto checked = self_.own_reports<set_health_demand>().find(self_.subject_key());
  publish_one(rules::sets_to_check(state.observed, state.ours.naming,
                                   checked ? *checked : set_health_demand{}));
  if (!here.is_held_elsewhere(observed))
    publish_one(rules::edge_demand_of(inputs.intents, observed, state, layout.placed));
  if (!supply.proxy)
    return;
  publish_one(rules::demand_of(layout.placed, layout.receipts, supply));
  publish_one(
      rules::grant_for(state, layout.placed, inputs.serving, supply, services.proxy_has_successor));
}

void reporter::report_unseen(const load_balancer_inputs& present,
                             const remote_load_balancer& remote,
                             const std::optional<failure>& last_failure) {
  forget_basis();
  const auto why = last_failure.value_or(
      failure{fault::not_found, "load balancer " + id_ + " has been deleted"});
  std::vector<gateway_outcome> outcomes;
  for (const auto& intent : present.intents) {
    auto& outcome = outcomes.emplace_back(rules::blank_outcome(*intent));
    outcome.is_met = remote.is_deleted() && intent->wants != action::serve;
    outcome.is_missing = remote.is_missing();
    outcome.is_unread = !outcome.is_missing;
    if (!outcome.is_met)
      outcome.error = why;
  }
  publish(std::move(outcomes));
  publish(remote.is_missing() ? rules::all_routes_failed(id_, present.serving, why)
                              : std::vector<route_outcome>{});
  if (!remote.is_missing())
    return;
  publish_one(registration_report{});
  publish<set_health_demand>({});
  publish<proxy_demand>({});
  if (present.serving.empty() && present.frozen_ports.empty())
    publish_one(rules::demand_to_clean_up(present.intents));
  // A 404 may only be a lost permission, and then the load balancer still sends requests.
  if (remote.is_deleted())
    publish_one(grant_report{});
}

void reporter::report_held_elsewhere(const load_balancer_inputs& present) {
  forget_basis();
  const auto why = rules::held_elsewhere_failure(id_, false);
  std::vector<gateway_outcome> outcomes;
  for (const auto& intent : present.intents) {
    auto& outcome = outcomes.emplace_back(rules::blank_outcome(*intent));
    outcome.is_met = intent->wants != action::serve;
    outcome.is_held_elsewhere = true;
    if (!outcome.is_met)
      outcome.error = why;
    if (intent->wants == action::destroy)
      outcome.spared_because = "another cluster has claimed it";
  }
  publish(std::move(outcomes));
  publish(rules::all_routes_failed(id_, present.serving, why));
  publish_one(registration_report{});
  publish<set_health_demand>({});
  publish<edge_demand>({});
  publish<proxy_demand>({});
}

} // namespace troupe
