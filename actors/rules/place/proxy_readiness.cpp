#include "actors/rules/place/proxy_readiness.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/observed/backend_health.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

/// The rule has lost a backend, as to a withdrawn grant, so its old rule must not go on serving.
bool must_fail_closed(const lowered_rule& rule) {
  if (!rule.proxied)
    return !rule.backends;
  const auto& full = *rule.proxied;
  return !full.redirects()
         && (full.backends.empty() || std::ranges::any_of(full.backends, [](const auto& each) {
               return !each.destination;
             }));
}

/// Its old rules would let a client send the header to a backend that the proxy now gives it to.
bool exposes_client_cert_header(const placed_route& route, const placement& placed) {
  const auto is_guarded = [](const auto& each) {
    return each.second->what == cause::client_cert_header_guarded;
  };
  const auto sends_header = [&](const auto& each) {
    return placed.is_passed(each.first) && !each.second.wanted.client_authorities.empty();
  };
  return std::ranges::any_of(route.proxied_rules, is_guarded)
         && std::ranges::any_of(placed.pass_throughs, sends_header);
}

bool has_redirect_on_proxy(const placed_route& route) {
  return std::ranges::any_of(route.proxied_rules, [&](const auto& each) {
    const auto& rule = route.report->rules[each.first].proxied;
    return rule && rule->redirects();
  });
}

} // namespace

bool is_for_proxy(const placed_route& route) {
  return route.report->traits().is_stream() ? route.is_proxied_stream : !route.is_turned_away();
}

bool is_loaded(const placed_route& route, const generations& loaded) {
  const auto has = [&](const symbol& name, std::int64_t generation) {
    const auto found = loaded.find(name);
    return found != loaded.end() && found->second >= generation;
  };
  const auto has_entry = [&](const auto& each) { return has(each.first, each.second); };
  return has(route.report->source.uid, route.report->source.generation)
         && std::ranges::all_of(route.client_certificates,
                                [&](const auto& name) { return name.empty() || has(name, 1); })
         && std::ranges::all_of(route.parents, has_entry)
         && std::ranges::all_of(route.policy_receipts, has_entry);
}

proxy_readiness::proxy_readiness(const oci::configuration& observed, const placement& placed,
                                 const backend_supply& supply, const names& naming)
    : observed_(observed), placed_(placed), supply_(supply), naming_(naming) {
  if (placed.stage == fallback_stage::off)
    return;
  present_ = footprints_in(observed);
  oci_listeners_ = oci_listeners_in(observed, naming);
  const bool is_reached = health_of_proxy(supply, naming) == health_state::healthy
                          && !backends_in(observed, naming.default_set()).empty();
  const bool has_redirects = std::ranges::any_of(
      oci_listeners_, [](const auto& each) { return !each.second.rules.redirects.empty(); });
  for (const auto& [key, route] : placed.routes) {
    if (!find_or_empty(present_, route.tag).direct.empty() && !(is_reached && can_take(route)))
      at_stake_.insert(route.tag);
    if (has_redirects && has_redirect_on_proxy(route)
        && !(is_reached && is_loaded(route, *supply.proxy->loaded)))
      redirecting_.merge(redirecting_listeners_of(route));
  }
}

std::set<std::string> proxy_readiness::redirecting_listeners_of(const placed_route& route) const {
  std::set<std::string> listeners;
  for (const auto& [point, each] : oci_listeners_)
    if (!each.rules.redirects.empty()
        && std::ranges::any_of(route.hosts, [&, own = &each](const auto& host) {
             return most_specific(oci_listeners_, host) == own;
           }))
      listeners.insert(naming_.for_listener(point));
  return listeners;
}

bool proxy_readiness::meets_kept_redirect(const placed_route& route) const {
  return !redirecting_.empty()
         && std::ranges::any_of(redirecting_listeners_of(route),
                                [&](const auto& name) { return redirecting_.contains(name); });
}

bool proxy_readiness::can_take(const placed_route& route) const {
  if (!is_loaded(route, *supply_.proxy->loaded))
    return false;
  for (const auto& rule : route.report->rules) {
    for (const auto& port : ports_of(rule)) {
      const auto reach = reach_of(port, supply_);
      // A Service that nothing reaches is no reason to hold up the others.
      const bool is_served =
          is_served_directly(route.tag, naming_.backend_set(port, false))
          || is_served_directly(route.tag, naming_.backend_set(port, true))
          || (rule.backends && is_served_directly(route.tag, naming_.backend_set(*rule.backends)));
      if (reach == health_state::unchecked ? !find_or_empty(present_, route.tag).direct.empty()
                                           : reach == health_state::unhealthy && is_served)
        return false;
    }
  }
  return true;
}

bool proxy_readiness::is_served_directly(const route_tag& route,
                                         const std::string& set_name) const {
  return find_or_empty(present_, route).sets.contains(set_name);
}

std::set<route_tag> proxy_readiness::routes_to_hold(const comparison& state) const {
  std::set<route_tag> held;
  if (at_stake_.empty() || placed_.stage != fallback_stage::on)
    return held;
  const auto next = footprints_in(state.wanted);
  const auto adds = [&](const route_tag& route, std::set<std::string> footprint::* part) {
    return !std::ranges::includes(find_or_empty(present_, route).*part,
                                  find_or_empty(next, route).*part);
  };
  std::set<route_tag> postponed_guards;
  for (const auto& [key, route] : placed_.routes) {
    if (!at_stake_.contains(route.tag))
      continue;
    if (would_move_to_proxy(route, state, next) && may_keep_old_rules(route))
      held.insert(route.tag);
    for (const auto& above : route.guarded_by)
      if (adds(above, &footprint::conditions) && find_or_empty(present_, above).direct.empty())
        postponed_guards.insert(above);
  }
  // Until it has its guard, a protected rule's requests go unchecked to the rule below.
  for (const auto& [key, route] : placed_.routes)
    if (route.must_leave_oci())
      postponed_guards.erase(route.tag);
  // A new rule must not come before the guard that it needs.
  for (const auto& [key, route] : placed_.routes)
    if (adds(route.tag, &footprint::direct)
        && std::ranges::any_of(route.guarded_by, [&](const auto& above) {
             return postponed_guards.contains(above) || held.contains(above);
           }))
      held.insert(route.tag);
  held.merge(postponed_guards);
  return held;
}

std::set<route_tag> proxy_readiness::routes_leaving(const comparison& state) const {
  std::set<route_tag> leaving;
  for (const auto& [key, route] : placed_.routes) {
    if (route.proxied_rules.empty() || !present_.contains(route.tag)
        || at_stake_.contains(route.tag))
      continue;
    const auto is_kept = [&, &own = route](const std::string& name) {
      return own.sets.contains(name) && !own.probes(name, naming_);
    };
    const auto is_awaited = [&](const auto& set) {
      return is_kept(set.first) && !is_filled(state, set.first);
    };
    if (!std::ranges::all_of(find_or_empty(present_, route.tag).sets, is_kept)
        && std::ranges::none_of(route.sets, is_awaited))
      leaving.insert(route.tag);
  }
  return leaving;
}

/// A rule may move for good, or only while its old set makes room for its new one.
bool proxy_readiness::would_move_to_proxy(const placed_route& route, const comparison& state,
                                          const footprints& wanted) const {
  const bool loses_direct_rule = !std::ranges::includes(find_or_empty(wanted, route.tag).direct,
                                                        find_or_empty(present_, route.tag).direct);
  return (loses_direct_rule && !route.proxied_rules.empty())
         || std::ranges::any_of(route.sets,
                                [&](const auto& set) { return lacks_room(state, set.first); });
}

bool proxy_readiness::may_keep_old_rules(const placed_route& route) const {
  return !route.must_leave_oci() && !exposes_client_cert_header(route, placed_)
         && std::ranges::none_of(route.report->rules, [&](const lowered_rule& rule) {
              return must_fail_closed(rule) || bypasses_tls_policy(route.tag, rule);
            });
}

/// OCI sends the route's requests to a backend of the rule, and not as its BackendTLSPolicy asks.
bool proxy_readiness::bypasses_tls_policy(const route_tag& route, const lowered_rule& rule) const {
  if (!rule.proxied)
    return false;
  std::set<oci::backend> secured;
  for (const auto& each : rule.proxied->backends)
    if (each.destination && each.destination->tls)
      secured.merge(
          destinations_of(each.destination->target, supply_).value_or(destinations{}).backends);
  const auto own_set = rule.backends ? naming_.backend_set(*rule.backends) : "";
  return std::ranges::any_of(find_or_empty(present_, route).sets, [&](const std::string& name) {
    return name != own_set
           && std::ranges::any_of(backends_in(observed_, name),
                                  [&](const auto& each) { return has_endpoint(secured, each); });
  });
}

proxy_readiness::footprints proxy_readiness::footprints_in(const oci::configuration& config) const {
  footprints all;
  for (const auto& [name, policy] : config.policies) {
    for (const auto& rule : policy.rules) {
      auto& own = all[owner_of(rule)];
      own.conditions.insert(rule.condition);
      if (rule.backend_set == naming_.default_set() || is_probe(rule)
          || health_of_set(rule.backend_set, observed_, supply_) == health_state::unhealthy)
        continue;
      own.direct.insert(rule.condition);
      own.sets.insert(rule.backend_set);
    }
  }
  return all;
}

} // namespace troupe::rules
