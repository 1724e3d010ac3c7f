#include "actors/rules/goal.hpp"

#include <ranges>

namespace troupe::rules {

oci::limits limits_for(std::vector<gateway_input> serving, oci::limits usual) {
  sort_by_seniority(serving);
  for (const auto& gateway : serving | std::views::reverse) {
    const auto given = gateway.intent->terms.limits.value_or(limit_overrides{});
    for (const auto& [key, limit] : oci::limit_keys)
      if (const auto found = given.find(std::string{key}); found != given.end())
        usual.*limit = static_cast<std::size_t>(found->second);
  }
  return usual;
}

bool uses_node_ports(std::vector<gateway_input> serving) {
  sort_by_seniority(serving);
  for (const auto& gateway : serving)
    if (const auto& mode = gateway.intent->terms.backend_mode)
      return mode == "NodePort";
  return false;
}

layout lay_out(std::vector<gateway_input> serving, occupancy held, const names& naming,
               const oci::limits& limits) {
  auto placed = place(serving, held, naming, limits);
  auto routing = compile(placed, naming);
  return {std::move(serving), std::move(held), std::move(placed), std::move(routing)};
}

goal goal_of(const layout& laid, const backend_supply& supply, const oci::configuration& present,
             ownership ours, const oci::limits& limits) {
  goal aim{.ours = std::move(ours), .wanted = laid.routing};
  aim.remarks = fill_backend_sets(aim.wanted, laid.placed.sets, supply, present, laid.held, limits);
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
  auto aim = goal_of(laid, *known.supply, present, known.ours, known.limits);
  return {std::move(laid.placed), std::move(aim)};
}

} // namespace troupe::rules
