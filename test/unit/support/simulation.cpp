#include "test/unit/support/simulation.hpp"

#include "actors/rules/place/place.hpp"
#include "test/actors/world/oci_checks.hpp"
#include "test/unit/support/property.hpp"

#include <stdexcept>

namespace troupe::testing {
namespace {

constexpr std::size_t most_writes = 200;

template <class Part>
bool is_ours(const Part& part) {
  if constexpr (requires { part.name; })
    return part.name.starts_with("troupe_");
  else
    return !std::same_as<Part, oci::whole_load_balancer>;
}

rules::observed_usage observe_usage(const simulation& model) {
  return rules::observe_usage(model.observed, model.ours, model.gateways, supply_of(model));
}

rules::assessment assess(const simulation& model) {
  auto laid = rules::lay_out(model.gateways, observe_usage(model), model.ours.naming, model.limits);
  auto desired =
      rules::desired_state_of(laid, supply_of(model), model.observed, model.ours, model.limits);
  return {std::move(laid.placed), std::move(desired)};
}

} // namespace

rules::backend_supply supply_of(const simulation& model) {
  auto supply = model.supply;
  for (const auto& [name, endpoints] : model.ready) {
    service_report report;
    report.ready[80] = endpoints;
    report.stop_delays[80] =
        model.stop_delays.contains(name) ? model.stop_delays.at(name) : no_stop;
    supply.services[{"shop", name}] = share(report);
  }
  return supply;
}

rules::placement simulation::placed() const {
  return rules::place(gateways, observe_usage(*this), ours.naming, limits);
}

rules::desired_state simulation::desired_state() const {
  return assess(*this).desired;
}

std::vector<route_outcome> simulation::outcomes(const rules::failures& known) const {
  const auto desired = desired_state();
  return rules::route_judge{"lb",     {desired.wanted, observed, desired.ours, limits},
                            placed(), desired.remarks,
                            known,    supply_of(*this)}
      .all_outcomes();
}

std::optional<rules::planned_write> simulation::step(bool endpoints_first) {
  const auto [placement, desired] = assess(*this);
  const rules::comparison state{desired.wanted, observed, desired.ours, limits};
  const auto held = rules::with_waiting_routes(exclusions, state, placement, supply_of(*this));
  const auto endpoints = rules::endpoint_writes(state, exclusions);
  auto next = rules::next_structural_write(state, held);
  if (!endpoints.empty() && (endpoints_first || !next))
    next = rules::planned_write{endpoints.front()};
  if (next) {
    const auto what = to_string(next->change);
    demand(std::visit([](const auto& part) { return is_ours(part); }, next->change.part),
           "not ours: " + what);
    const auto violation = test::apply_and_check(next->change, observed, limits);
    demand(violation.empty(), "cannot " + what + ": " + violation);
  }
  return next;
}

std::vector<std::string> simulation::settle() {
  std::vector<std::string> writes;
  while (const auto next = step()) {
    writes.push_back(to_string(next->change));
    demand(writes.size() < most_writes, "the writes never end: " + writes.back());
  }
  return writes;
}

std::set<std::string> simulation::differences() const {
  return rules::differing_targets({wanted(), observed, ours, limits});
}

route_outcome outcome_of(const simulation& model, const std::string& route_name) {
  for (const auto& each : model.outcomes())
    if (each.report->id().key.name == route_name)
      return each;
  throw std::logic_error{"no outcome for " + route_name};
}

} // namespace troupe::testing
