#include "actors/rules/place.hpp"

#include "actors/rules/condition_language.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

class placer {
public:
  placer(const occupancy& held, const names& naming, const oci::limits& limits)
      : held_(held), naming_(naming), limits_(limits), sets_(held.fixed_sets) {
    sets_.insert(naming.default_set());
  }

  void add_gateway(const gateway_input& gateway) {
    const auto& intent = *gateway.intent;
    for (const auto& door : intent.listeners) {
      const auto owner = port_owners_.find(door.port);
      if (owner != port_owners_.end() && owner->second == intent.gateway_key)
        continue;
      if (const auto refusal = why_not_port(door.port)) {
        placed_.refused_ports[intent.gateway_key][door.port] = *refusal;
        continue;
      }
      port_owners_[door.port] = intent.gateway_key;
      add_table(intent, door.port, rank({intent, door.port, gateway.routes}));
    }
  }

  placement finish() && {
    for (auto* route : routes_by_seniority()) {
      route->refusal = why_not_route(*route);
      if (!route->refusal)
        admit(*route);
    }
    for (auto& [port, table] : placed_.tables)
      std::erase_if(table, [&](const table_entry& entry) {
        return entry.route && placed_.routes.at(entry.route->meta.key).refusal;
      });
    return std::move(placed_);
  }

private:
  std::optional<std::string> why_not_port(int port) const {
    if (const auto owner = port_owners_.find(port); owner != port_owners_.end())
      return fmt::format("port {} of the load balancer belongs to the older Gateway {}", port,
                         to_string(owner->second));
    if (const auto taken = held_.taken_ports.find(port); taken != held_.taken_ports.end())
      return fmt::format("port {} is in use by the load balancer's listener {}", port,
                         taken->second);
    if (held_.fixed_listeners + port_owners_.size() >= limits_.listeners)
      return fmt::format("the load balancer is at OCI's limit of {} listeners", limits_.listeners);
    if (sets_.size() > limits_.backend_sets)
      return fmt::format("the load balancer is at OCI's limit of {} backend sets, and a listener "
                         "needs one",
                         limits_.backend_sets);
    return std::nullopt;
  }

  void add_table(const gateway_intent& intent, int port, route_table table) {
    const auto frozen = held_.frozen_tests.find(naming_.for_port(port));
    tests_[port] = frozen == held_.frozen_tests.end() ? 0 : frozen->second;
    for (const auto& entry : table) {
      const auto cost = count_tests(to_condition(entry.hostname, port, entry.match));
      if (!entry.route) {
        tests_[port] += cost;
        continue;
      }
      auto& route = placed_.routes[entry.route->meta.key];
      if (!route.report)
        route = {entry.route, tag_of(entry.route->meta.key)};
      route.gateways[intent.gateway_key] = intent.meta.generation;
      route.tests[port] += cost;
      if (const auto backend = entry.backend())
        route.sets.emplace(naming_.backend_set(*backend), *backend);
    }
    placed_.tables[port] = std::move(table);
  }

  /// Creation times have whole seconds. Within one, the route that OCI already serves goes first,
  /// so that a newcomer cannot put it out by its name.
  std::vector<placed_route*> routes_by_seniority() {
    std::vector<placed_route*> routes;
    routes.reserve(placed_.routes.size());
    for (auto& [key, route] : placed_.routes)
      routes.push_back(&route);
    std::ranges::stable_sort(routes, {}, [&](const placed_route* route) {
      return std::pair{std::string_view{route->report->meta.created_at},
                       !held_.served_routes.contains(route->tag)};
    });
    return routes;
  }

  std::optional<std::string> why_not_route(const placed_route& route) const {
    const auto new_sets = std::ranges::count_if(
        route.sets, [&](const auto& set) { return !sets_.contains(set.first); });
    if (sets_.size() + static_cast<std::size_t>(new_sets) > limits_.backend_sets)
      return fmt::format("the route does not fit OCI's limit of {} backend sets per load balancer; "
                         "each Service port takes one, and the default set another",
                         limits_.backend_sets);
    for (const auto& [port, cost] : route.tests)
      if (tests_.at(port) + cost > limits_.conditions_per_policy)
        return fmt::format("the route does not fit OCI's limit of {} conditions per routing "
                           "policy; it needs {} on port {}",
                           limits_.conditions_per_policy, cost, port);
    return std::nullopt;
  }

  void admit(const placed_route& route) {
    for (const auto& [port, cost] : route.tests)
      tests_[port] += cost;
    for (const auto& set : route.sets) {
      sets_.insert(set.first);
      placed_.sets.insert(set);
    }
  }

  const occupancy& held_;
  const names& naming_;
  const oci::limits& limits_;
  placement placed_;
  std::map<int, object_key> port_owners_;
  /// What is spoken for so far.
  std::set<std::string> sets_;
  std::map<int, std::size_t> tests_;
};

} // namespace

void sort_by_seniority(std::vector<gateway_input>& gateways) {
  std::ranges::sort(gateways, is_senior,
                    [](const gateway_input& each) -> const metadata& { return each.intent->meta; });
}

placement place(std::vector<gateway_input> gateways, const occupancy& held, const names& naming,
                const oci::limits& limits) {
  sort_by_seniority(gateways);
  placer slots{held, naming, limits};
  for (const auto& gateway : gateways)
    slots.add_gateway(gateway);
  return std::move(slots).finish();
}

} // namespace troupe::rules
