#include "actors/rules/place/place.hpp"

#include "actors/rules/core/age.hpp"
#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/place/listener_rules.hpp"
#include "actors/rules/place/lone_redirects.hpp"
#include "actors/rules/place/port_listeners.hpp"
#include "actors/rules/place/ports.hpp"
#include "actors/rules/place/proxy_split.hpp"
#include "actors/rules/place/streams.hpp"
#include "actors/rules/place/timeouts.hpp"
#include "actors/rules/status/reasons.hpp"
#include "messages/proxy/listener_header.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

bool is_grpc_entry(const table_entry& entry) {
  return entry.route && entry.route->traits().is_grpc();
}

bool is_http(const table_entry& entry) {
  return entry.route && !is_grpc_entry(entry);
}

/// Whether other requests pass through a GRPC listener is not known, so a port carries one kind of
/// route. If both ask for it, the kind that it carries now keeps it.
std::string_view choose_protocol(const port_plan& plan, const route_table& table, bool is_grpc_now,
                                 bool has_frozen_routes) {
  const bool wants_grpc = is_grpc_now
                              ? has_frozen_routes || std::ranges::any_of(table, is_grpc_entry)
                              : !has_frozen_routes && std::ranges::any_of(table, is_grpc_entry)
                                    && std::ranges::none_of(table, is_http);
  return wants_grpc && plan.suits_http2() ? oci::grpc_protocol : oci::http_protocol;
}

std::optional<reason> why_turned_away(const table_entry& entry, const port_plan& plan, int port) {
  const bool is_grpc_port = plan.protocol == oci::grpc_protocol;
  if (plan.protocol == oci::http2_protocol || is_grpc_entry(entry) == is_grpc_port)
    return std::nullopt;
  if (!plan.suits_http2())
    return reason{cause::grpc_needs_modern_tls, {std::to_string(port)}};
  return reason{cause::port_carries_other_kind,
                {std::to_string(port), is_grpc_port ? "GRPCRoute" : "HTTPRoute"}};
}

class route_placer {
public:
  route_placer(placement& placed, port_plans ports, const observed_usage& held, const names& naming,
               const oci::limits& limits)
      : placed_(placed),
        ports_(std::move(ports)),
        held_(held),
        naming_(naming),
        limits_(limits),
        sets_(held.fixed_sets) {
    sets_.insert(naming.default_set());
  }

  void place() {
    for (auto& [port, plan] : ports_)
      add_table(port, plan);
    for (auto* route : routes_by_age()) {
      route->rejected = why_not_route(*route);
      if (!route->rejected)
        admit(*route);
    }
    for (auto& [port, table] : placed_.tables)
      std::erase_if(table, [&](const table_entry& entry) {
        return entry.route && placed_.routes.at(entry.route->meta.key).rejected;
      });
    if (placed_.stage != fallback_stage::off)
      give_streams_their_own_sets();
    if (has_proxy())
      split_rules(placed_, ports_, held_, naming_, limits_, sets_);
    add_oci_listeners();
  }

private:
  bool has_proxy() const { return placed_.stage == fallback_stage::on; }

  /// Such a listener sets no header, so even with no route it must not lead to the proxy.
  void give_streams_their_own_sets() {
    for (const auto& [port, plan] : ports_)
      if (oci::carries_streams(plan.protocol) && sets_.size() < limits_.backend_sets)
        sets_.insert(naming_.for_listener({port}));
  }

  void add_table(int port, port_plan& plan) {
    if (oci::carries_streams(plan.protocol)) {
      tests_[port] = 0;
      add_stream_routes(placed_, plan.listeners.front(), naming_);
      return;
    }
    auto& table = placed_.tables[port] =
        rank(plan.listeners, {plan.protocol == oci::http2_protocol, has_proxy()});
    const auto policy = naming_.for_port(port);
    if (plan.protocol.empty())
      plan.protocol = choose_protocol(plan, table, held_.carries_grpc(port),
                                      held_.frozen_tests.contains(policy));
    tests_[port] = find_or_empty(held_.frozen_tests, policy);

    route_table kept;
    for (auto& entry : table)
      if (add_entry(entry, port, plan))
        kept.push_back(std::move(entry));
    table = std::move(kept);
  }

  /// Returns whether the port takes it.
  bool add_entry(table_entry& entry, int port, port_plan& plan) {
    // With the proxy a route is admitted for nothing, and its rules then compete one by one.
    const auto tests = has_proxy() ? 0 : cost(to_condition(entry.hostname, port, entry.match));
    if (!entry.route) {
      tests_[port] += tests;
      return true;
    }
    auto& route = placed_.routes[entry.route->meta.key];
    if (!route.report)
      route = {entry.route, tag_of(entry.route->id())};
    const auto& through =
        *std::ranges::find(plan.listeners, entry.listener_hostname,
                           [](auto& each) { return std::string_view{each.spec->hostname}; });
    route.parents.insert(through.owner());
    route.mode = std::max(route.mode, through.gateway->intent->traffic.mode());
    if (auto why = why_turned_away(entry, plan, port)) {
      route.suspension = std::move(*why);
      return false;
    }
    route.tests[port] += tests;
    route.hosts.insert({port, entry.hostname});
    if (has_proxy()) {
      plan.longest_route_timeout =
          std::max(plan.longest_route_timeout, idle_timeout_for(entry.rule()));
      return true;
    }
    if (const auto* group = entry.backends();
        group != nullptr && !group->tls && plan.protocol == oci::grpc_protocol)
      entry.placement = suspended{{cause::grpc_needs_tls_policy}};
    if (const auto* group = entry.backends())
      route.sets.emplace(naming_.backend_set(*group), *group);
    return true;
  }

  /// Creation times have whole seconds. Within one, the route that OCI already serves goes first,
  /// so that a newcomer cannot put it out by its name.
  std::vector<placed_route*> routes_by_age() {
    std::vector<placed_route*> routes;
    routes.reserve(placed_.routes.size());
    for (auto& [key, route] : placed_.routes)
      routes.push_back(&route);
    sort_by_age(routes, [](const placed_route* route) -> auto& { return route->report->source; });
    std::ranges::stable_sort(routes, {}, [&](const placed_route* route) {
      return std::pair{std::string_view{route->report->source.created_at},
                       !held_.served_routes.contains(route->tag)};
    });
    return routes;
  }

  std::set<std::string> new_sets_for(const placed_route& route) const {
    std::set<std::string> names;
    for (const auto& [name, group] : route.sets)
      names.insert(name);
    for (const auto& [port, cost] : route.tests)
      if (ports_.at(port).protocol == oci::grpc_protocol && !has_proxy())
        names.insert(naming_.default_tls_set(port));
    std::erase_if(names, [&](const auto& name) { return sets_.contains(name); });
    return names;
  }

  std::optional<reason> why_not_route(const placed_route& route) const {
    if (has_proxy() && !route.report->traits().is_stream())
      return std::nullopt;
    if (sets_.size() + new_sets_for(route).size() > limits_.backend_sets)
      return reason{cause::route_past_set_limit, {std::to_string(limits_.backend_sets)}};
    for (const auto& [port, needed] : route.tests)
      if (tests_.at(port) + needed > limits_.conditions_per_policy)
        return reason{cause::route_past_condition_limit,
                      {std::to_string(limits_.conditions_per_policy), std::to_string(needed),
                       std::to_string(port)}};
    return std::nullopt;
  }

  void admit(const placed_route& route) {
    for (const auto& [port, cost] : route.tests)
      tests_[port] += cost;
    sets_.merge(new_sets_for(route));
    placed_.sets.insert(route.sets.begin(), route.sets.end());
  }

  /// A GRPC port with no routes gets its default set last, and does without the protocol if need
  /// be.
  void settle_protocol(int port, port_plan& plan) {
    if (plan.protocol != oci::grpc_protocol || has_proxy()
        || sets_.contains(naming_.default_tls_set(port)))
      return;
    if (sets_.size() < limits_.backend_sets)
      sets_.insert(naming_.default_tls_set(port));
    else
      plan.protocol = oci::http_protocol;
  }

  void add_oci_listeners() {
    for (auto& [port, plan] : ports_) {
      settle_protocol(port, plan);
      placed_.warnings.merge(plan.warnings);
    }
    placed_.oci_listeners = oci_listeners_for(
        ports_, has_proxy()
                    ? place_lone_redirects(placed_, ports_, held_, naming_, limits_)
                    : place_listener_rules(placed_.tables, ports_, held_, naming_, limits_));
    for (auto& [point, each] : placed_.oci_listeners)
      if (const auto own = naming_.for_listener(point); oci::carries_streams(each.protocol))
        each.backend_set = placed_.sets.contains(own)
                                   || (placed_.stage != fallback_stage::off && sets_.contains(own))
                               ? own
                               : naming_.default_set();
    if (placed_.stage != fallback_stage::off)
      std::erase_if(placed_.oci_listeners, [&](const auto& each) {
        return each.second.backend_set == naming_.default_set();
      });
    note_suspensions();
  }

  void note_suspensions() {
    std::map<object_key, std::map<std::size_t, reason>> reasons;
    for (const auto& [port, table] : placed_.tables)
      for (const auto& entry : table)
        if (const auto* suspension = entry.suspension())
          reasons[entry.route->meta.key].emplace(entry.rule_index, suspension->why);
    for (const auto& [key, by_rule] : reasons) {
      auto& told = placed_.routes.at(key).suspension;
      reason all{cause::several};
      if (told)
        all.because = {*told};
      for (const auto& [index, why] : by_rule)
        all.because.push_back({cause::rule_suspended, {std::to_string(index)}, {why}});
      told = std::move(all);
    }
  }

  placement& placed_;
  port_plans ports_;
  const observed_usage& held_;
  const names& naming_;
  const oci::limits& limits_;
  /// What is spoken for so far.
  std::set<std::string> sets_;
  std::map<int, std::size_t> tests_;
};

bool has_room_for_marks(oci_listener_map oci_listeners, const observed_usage& held,
                        const oci::limits& limits) {
  for (auto& [point, each] : oci_listeners)
    each.rules.others += oci::carries_streams(each.protocol) ? 0 : 1;
  return !limit_passed_by(oci_listeners, held, limits);
}

std::string why_proxy_is_off(const placement& placed, const observed_usage& held) {
  if (!placed.listener_marks)
    return "OCI has no room for the rule that sets " + listener_header;
  for (const auto& [key, route] : placed.routes)
    for (const auto& rule : route.report->rules)
      if (!route.rejected && !route.suspension && rule.backends && rule.why_inexact && rule.proxied
          && rule.proxied->why_oci_only)
        return fmt::format("turning it on would break route {}: {}",
                           to_string(route.report->id().key), describe(rule.proxied->why_oci_only));
  return held.why_proxy_is_off;
}

/// The listeners say it, since a route with no match that OCI can test has no outcome meanwhile.
void note_why_proxy_is_off(placement& placed, const observed_usage& held) {
  placed.why_proxy_is_off = why_proxy_is_off(placed, held);
  if (!placed.why_proxy_is_off.empty())
    for (const auto& [point, each] : placed.oci_listeners)
      placed.warnings.emplace(point, "the fallback proxy is not on: " + placed.why_proxy_is_off);
}

} // namespace

placement place(std::vector<gateway_input> gateways, const observed_usage& held,
                const names& naming, const oci::limits& limits) {
  sort_gateways_by_age(gateways);
  if (naming.is_for_network())
    return place_on_network(gateways, held, naming, limits);
  placement placed{.stage = held.stage, .is_on_trial = held.is_on_trial};
  port_allocator ports{held, naming, limits};
  for (const auto& gateway : gateways)
    for (const auto& listener : gateway.intent->listeners)
      if (auto rejected = ports.admit({&gateway, &listener}))
        placed.rejected_listeners[gateway.intent->gateway_key()][listener.point()] =
            std::move(*rejected);
  ports.add_further_certificates();
  placed.certificates = ports.certificates();
  route_placer{placed, std::move(ports.ports()), held, naming, limits}.place();
  const bool is_marked = held.stage == fallback_stage::turning_on
                             ? has_room_for_marks(placed.oci_listeners, held, limits)
                             : held.stage != fallback_stage::off;
  if (is_marked && !gateways.empty())
    placed.listener_marks = held.listener_marks;
  if (held.stage == fallback_stage::turning_on)
    note_why_proxy_is_off(placed, held);
  return placed;
}

} // namespace troupe::rules
