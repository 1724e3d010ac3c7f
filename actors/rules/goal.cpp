#include "actors/rules/goal.hpp"

namespace troupe::rules {
namespace {

/// Null if they are not known.
const std::set<oci::backend>* endpoints_of(const service_port& backend,
                                           const service_reports& services) {
  const auto report = services.find(backend.service);
  if (report == services.end())
    return nullptr;
  const auto port = report->second->ready.find(backend.port);
  return port == report->second->ready.end() ? nullptr : &port->second;
}

} // namespace

layout lay_out(std::vector<gateway_input> serving, occupancy held, const names& naming,
               const oci::limits& limits) {
  auto placed = place(serving, held, naming, limits);
  auto routing = compile(placed, naming);
  return {std::move(serving), std::move(held), std::move(placed), std::move(routing)};
}

goal goal_of(const layout& laid, const service_reports& services, const oci::configuration& present,
             ownership ours, const oci::limits& limits) {
  goal aim{.ours = std::move(ours), .wanted = laid.routing};
  for (const auto& [name, backend] : laid.placed.sets)
    if (const auto* endpoints = endpoints_of(backend, services))
      aim.ready[name] = *endpoints;
  fill_backend_sets(aim.wanted, aim.ready, present, laid.held, limits);
  choose_settings(aim.wanted, laid.serving, present);
  return aim;
}

std::vector<std::string> gateways_on(const snapshot& known) {
  std::vector<std::string> names;
  if (known.serving)
    for (const auto& each : *known.serving)
      names.push_back(to_string(each.intent->gateway_key));
  return names;
}

assessment assess(const snapshot& known) {
  const auto present = known.observed ? known.observed->config : oci::configuration{};
  auto laid = lay_out(*known.serving, survey(present, known.ours), known.ours.naming, known.limits);
  auto aim = goal_of(laid, *known.services, present, known.ours, known.limits);
  return {std::move(laid.placed), std::move(aim)};
}

} // namespace troupe::rules
