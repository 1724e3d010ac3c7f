#include "actors/rules/proxy_judge.hpp"

#include "actors/rules/diff.hpp"
#include "actors/rules/policy_merge.hpp"
#include "actors/rules/proxy_goal.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

using progress = route_outcome::progress;

/// Some rule that is on its way out of OCI may still take requests that are the proxy's.
bool has_rules_to_shed(const comparison& state) {
  const auto default_set = state.ours.naming.default_set();
  return std::ranges::any_of(state.wanted.policies, [&](const auto& policy) {
    return std::ranges::any_of(rules_in(state.observed, policy.first), [&](const auto& held) {
      return held.backend_set != default_set && !state.ours.frozen_routes.contains(owner_of(held))
             && std::ranges::count(policy.second.rules, held.condition,
                                   &oci::routing_rule::condition)
                    == 0;
    });
  });
}

bool reaches_proxy(const comparison& state) {
  const auto default_set = state.ours.naming.default_set();
  return !backends_in(state.wanted, default_set).empty() && is_filled(state, default_set)
         && !has_rules_to_shed(state);
}

/// OCI alone falls short of it.
bool awaits_proxy(const placed_route& route, const verdict& on_oci) {
  const auto is_short = [](const resolved_rule& rule) {
    return !rule.redirection
           && (!rule.backends
               || std::ranges::any_of(rule.backends->members, &weighted_backend::is_left_out));
  };
  return !route.report->id.is_stream() && !route.is_turned_away()
         && (on_oci.state == progress::over_limit || on_oci.state == progress::suspended
             || std::ranges::any_of(route.report->rules, is_short));
}

verdict lacking_proxy(const std::string& why) {
  return {progress::no_proxy, "some of its rules need the fallback proxy, but " + why};
}

} // namespace

proxy_judge::proxy_judge(const comparison& state, const placement& placed,
                         const backend_supply& supply)
    : stage_(placed.stage),
      obstacle_(stage_ == fallback_stage::arming ? obstacle_to_arming(placed) : ""),
      supply_(supply),
      is_reached_(stage_ == fallback_stage::on && reaches_proxy(state)) {}

verdict proxy_judge::amend(const placed_route& route, verdict on_oci) const {
  if (stage_ == fallback_stage::arming && awaits_proxy(route, on_oci))
    return obstacle_.empty() ? without_pods().value_or(verdict{progress::pending, {}})
                             : lacking_proxy(obstacle_);
  const bool is_in_place =
      on_oci.state == progress::serving || on_oci.state == progress::no_endpoints;
  if (route.proxied_rules.empty() || !is_in_place)
    return on_oci;
  if (auto none = without_pods())
    return *none;
  if (!is_reached_ || !is_loaded(route, supply_.proxy->loaded))
    return {progress::catching_up, supply_.proxy->trouble};
  return without_endpoints(route).value_or(on_oci);
}

std::optional<verdict> proxy_judge::without_pods() const {
  const auto& target = supply_.proxy->target;
  const auto pods = destinations_of(target, supply_);
  if (pods && !pods->backends.empty())
    return std::nullopt;
  return lacking_proxy(pods ? pods->why_none
                            : "Service " + to_string(target.service) + " is not known");
}

std::optional<verdict> proxy_judge::without_endpoints(const placed_route& route) const {
  for (const auto& [index, why] : route.proxied_rules) {
    const auto& rule = route.report->rules[index].proxied;
    if (!rule)
      continue;
    for (const auto& each : rule->backends)
      if (const auto pods =
              each.destination ? pods_of(each.destination->target, supply_) : std::nullopt;
          pods && pods->backends.empty())
        return verdict{progress::no_endpoints, pods->why_none + ", so requests get 503"};
  }
  return std::nullopt;
}

} // namespace troupe::rules
