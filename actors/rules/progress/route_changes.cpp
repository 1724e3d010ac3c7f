#include "actors/rules/progress/route_changes.hpp"

#include "messages/base/differences.hpp"

namespace troupe::rules {
namespace {

/// Those whose endpoints have changed, or what the proxy's checks say of them.
std::set<object_key> changed_services(const backend_supply& before, const backend_supply& now) {
  const auto reported = differing_keys(before.services, now.services);
  std::set<object_key> changed{reported.begin(), reported.end()};
  if (now.proxy && now.proxy->checks != before.proxy->checks)
    for (const auto& port : differing_keys(*before.proxy->checks, *now.proxy->checks))
      changed.insert(port.service);
  return changed;
}

/// The authoriser of a listener's policy is not among the route's own Services.
bool may_use(const placed_route& route, const std::set<object_key>& services) {
  return !services.empty()
         && (!route.policies.empty()
             || std::ranges::any_of(route.report->services,
                                    [&](const auto& key) { return services.contains(key); }));
}

} // namespace

route_changes route_changes_between(const outcome_basis& before, const outcome_basis& now) {
  route_changes changes;
  std::set<const placed_route*> replaced;
  if (before.placed != now.placed) {
    for (auto& key : differing_keys(before.placed->routes, now.placed->routes))
      if (const auto* const route = find_or_null(now.placed->routes, key))
        replaced.insert(route);
      else
        changes.gone.push_back(std::move(key));
  }
  if (before.common != now.common) {
    changes.affected =
        map_to_vector(now.placed->routes, [](const auto& each) { return &each.second; });
    return changes;
  }

  const auto services = changed_services(*before.supply, *now.supply);
  const auto& earlier = before.supply->proxy;
  const auto& proxy = now.supply->proxy;
  const bool has_new_receipt = proxy && proxy->loaded != earlier->loaded;
  for (const auto& [key, route] : now.placed->routes)
    if (replaced.contains(&route) || may_use(route, services)
        || (has_new_receipt
            && is_loaded(route, *proxy->loaded) != is_loaded(route, *earlier->loaded)))
      changes.affected.push_back(&route);
  return changes;
}

} // namespace troupe::rules
