#include "adapters/traffic/served_routes.hpp"

namespace troupe::traffic {
namespace {

void add_entry(served_routes& served, const proxy_entry& entry) {
  if (entry.origin.kind.empty())
    return;
  auto& targets = served.routes[{entry.origin.kind, entry.origin.route}];
  if (!entry.rule)
    return;
  for (const auto& backend : entry.rule->backends) {
    if (const auto& destination = backend.destination) {
      targets.insert(destination->target);
      served.ports[destination->target].insert(destination->target);
    }
  }
}

} // namespace

served_routes routes_in(const proxy_plan& plan) {
  served_routes served;
  for (const auto& [id, table] : plan.tables)
    for (const auto& [number, port] : table->ports)
      for (const auto& entry : port.entries)
        add_entry(served, entry);
  return served;
}

} // namespace troupe::traffic
