#include "adapters/console/latest_reports.hpp"

#include <ranges>

namespace troupe::console {

latest_reports::latest_reports(const registry& actors) {
  for (const auto& stats : actors.all_stats()) {
    const auto wired = stats->read_wiring();
    for (const auto& intent : reports_in<gateway_intent>(wired))
      intents_[intent->load_balancer_id].push_back(intent);
    for (const auto& route : reports_in<route_report>(wired))
      for (const auto& lookup : parent_index_keys(route->parents, route->id().key.ns))
        routes_[lookup].push_back(route);
    for (const auto& service : reports_in<service_report>(wired))
      services_[service->meta.key] = service;
  }
}

rules::snapshot latest_reports::update(const load_balancer_debug_state& shown) const {
  auto known = shown.known;
  const auto intents = intents_.find(known.id);
  if (!known.serving || !shown.awaited.empty() || intents == intents_.end())
    return known;

  std::vector<rules::gateway_input> serving;
  for (const auto& intent : intents->second) {
    if (intent->wants != gateway_intent::action::serve)
      continue;
    std::map<object_key, shared<route_report>> named;
    for (const auto& lookup : intent->route_index_keys())
      for (const auto& route : find_or_empty(routes_, lookup))
        named[route->meta.key] = route;
    const auto reports = named | std::views::values;
    serving.push_back({intent, {reports.begin(), reports.end()}});
  }
  known.serving = share(std::move(serving));
  auto supply = *known.supply;
  supply.services = services_;
  // No Service's actor reports the fallback proxy's pods.
  if (const auto& proxy = supply.proxy;
      proxy && known.supply->services.contains(proxy->target.service))
    supply.services[proxy->target.service] = known.supply->services.at(proxy->target.service);
  known.supply = share(std::move(supply));
  return known;
}

} // namespace troupe::console
