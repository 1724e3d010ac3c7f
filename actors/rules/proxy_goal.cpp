#include "actors/rules/proxy_goal.hpp"

#include "actors/rules/policy_merge.hpp"
#include "actors/rules/tls_options.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

bool is_for_proxy(const placed_route& route) {
  return !route.report->id.is_stream() && !route.is_turned_away();
}

template <class Child>
bool are_as_wanted(const oci::by_name<Child>& wanted, const oci::by_name<Child>& observed) {
  return std::ranges::all_of(wanted,
                             [&](const auto& each) { return is_as_wanted(each.second, observed); });
}

bool needs_proxy_no_more(const oci::configuration& wanted, const oci::configuration& observed) {
  return are_as_wanted(wanted.policies, observed.policies)
         && are_as_wanted(wanted.listeners, observed.listeners)
         && are_as_wanted(wanted.rule_sets, observed.rule_sets);
}

/// Returns the settings that use it. While the authority is not known, those that OCI has stand.
std::optional<oci::tls_settings> add_authority(oci::configuration& wanted,
                                               const backend_supply& supply,
                                               const oci::configuration& observed,
                                               const names& naming) {
  if (supply.proxy && !supply.proxy->authority.empty()) {
    const auto bundle = naming.authority_bundle(supply.proxy->authority);
    wanted.certificates[bundle] = {.name = bundle, .authorities = supply.proxy->authority};
    return oci::tls_settings{.certificate_name = bundle,
                             .versions = usual_tls_versions,
                             .cipher_suite = usual_cipher_suite(usual_tls_versions),
                             .verify_depth = 1};
  }
  const auto held = observed.backend_sets.find(naming.default_set());
  auto tls = held == observed.backend_sets.end() ? std::nullopt : held->second.tls;
  if (tls && observed.certificates.contains(tls->certificate_name))
    wanted.certificates[tls->certificate_name] = {tls->certificate_name};
  return tls;
}

bool can_take_over(const placement& placed, const backend_supply& supply) {
  const auto pods = destinations_of(supply.proxy->target, supply);
  return pods && !pods->backends.empty() && obstacle_to_arming(placed).empty()
         && std::ranges::all_of(placed.routes, [&](const auto& each) {
              return !is_for_proxy(each.second) || is_loaded(each.second, supply.proxy->loaded);
            });
}

/// The conditions of the rules that OCI serves itself.
std::map<route_tag, std::set<std::string>> direct_rules_by_route(const oci::configuration& config,
                                                                 const std::string& default_set) {
  std::map<route_tag, std::set<std::string>> conditions;
  for (const auto& [name, policy] : config.policies)
    for (const auto& rule : policy.rules)
      if (rule.backend_set != default_set)
        conditions[owner_of(rule)].insert(rule.condition);
  return conditions;
}

} // namespace

bool arm_default_set(oci::configuration& wanted, const placement& placed,
                     const backend_supply& supply, const oci::configuration& observed,
                     const names& naming) {
  const auto set = wanted.backend_sets.find(naming.default_set());
  if (set == wanted.backend_sets.end() || placed.marked_as.empty()
      || (placed.stage == fallback_stage::disarming && needs_proxy_no_more(wanted, observed)))
    return false;
  const auto tls = add_authority(wanted, supply, observed, naming);
  const bool is_safe = marks_all_requests(observed, placed.marked_as, naming);
  if (placed.stage == fallback_stage::arming && !(is_safe && can_take_over(placed, supply)))
    return false;
  set->second.tls = tls;
  // If someone takes a header away, putting it back is as quick as emptying the set.
  return tls && supply.proxy && (is_safe || !backends_in(observed, set->first).empty());
}

std::string obstacle_to_arming(const placement& placed) {
  if (placed.marked_as.empty())
    return "OCI has no room for the rule that sets " + listener_header;
  for (const auto& [key, route] : placed.routes)
    for (const auto& rule : route.report->rules)
      if (const auto& full = rule.proxied; !route.refusal && route.suspension.empty()
                                           && rule.backends && full && !full->why_needed.empty()
                                           && !full->handicap.empty())
        return fmt::format("turning it on would break route {}: {}", to_string(key),
                           full->handicap);
  return {};
}

void bypass_empty_sets(oci::configuration& wanted, const names& naming) {
  for (auto& [name, policy] : wanted.policies)
    for (auto& rule : policy.rules)
      if (backends_in(wanted, rule.backend_set).empty())
        rule.backend_set = naming.default_set();
}

generations demand_of(const placement& placed) {
  generations wanted;
  for (const auto& [key, route] : placed.routes) {
    if (!is_for_proxy(route)
        || (placed.stage != fallback_stage::arming && route.proxied_rules.empty()))
      continue;
    wanted[route.report->meta.uid] = route.report->meta.generation;
    wanted.insert(route.parents.begin(), route.parents.end());
  }
  return wanted;
}

bool is_loaded(const placed_route& route, const generations& loaded) {
  const auto has = [&](const std::string& name, std::int64_t generation) {
    const auto found = loaded.find(name);
    return found != loaded.end() && found->second >= generation;
  };
  return has(route.report->meta.uid, route.report->meta.generation)
         && std::ranges::all_of(route.parents,
                                [&](const auto& each) { return has(each.first, each.second); });
}

std::set<route_tag> routes_awaiting_proxy(const comparison& state, const placement& placed) {
  const auto default_set = state.ours.naming.default_set();
  std::set<route_tag> routes;
  if (placed.stage != fallback_stage::on || !backends_in(state.observed, default_set).empty())
    return routes;
  const auto served = direct_rules_by_route(state.observed, default_set);
  auto kept = direct_rules_by_route(state.wanted, default_set);
  // A rule that has lost its backend, as to a withdrawn grant, must fail closed all the same.
  const auto has_lost_none = [](const placed_route& route) {
    return std::ranges::all_of(route.report->rules,
                               [](const auto& rule) { return rule.backends.has_value(); });
  };
  for (const auto& [key, route] : placed.routes)
    if (served.contains(route.tag) && !route.proxied_rules.empty() && has_lost_none(route)
        && !std::ranges::includes(kept[route.tag], served.at(route.tag)))
      routes.insert(route.tag);
  return routes;
}

std::string describe_division(const placed_route& route) {
  if (route.proxied_rules.empty())
    return {};
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < route.report->rules.size(); ++index) {
    const auto proxied = route.proxied_rules.find(index);
    std::string fate = route.report->rules[index].matches.empty() ? "dropped" : "served by OCI";
    if (proxied != route.proxied_rules.end())
      fate = fmt::format("served by the fallback proxy ({})", proxied->second);
    parts.push_back(fmt::format("spec.rules[{}] is {}", index, fate));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

} // namespace troupe::rules
