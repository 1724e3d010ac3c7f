#include "actors/rules/place/place.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/place/admission.hpp"
#include "actors/rules/place/host_guards.hpp"
#include "actors/rules/place/listener_rules.hpp"
#include "actors/rules/place/oci_policies.hpp"
#include "actors/rules/place/port_listeners.hpp"
#include "actors/rules/place/proxy_readiness.hpp"
#include "actors/rules/place/proxy_split.hpp"
#include "actors/rules/place/refused_routes.hpp"
#include "actors/rules/place/streams.hpp"
#include "actors/rules/place/terminations.hpp"
#include "actors/rules/place/timeouts.hpp"
#include "actors/rules/status/reasons.hpp"
#include "actors/rules/table/bypasses.hpp"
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
  if (!plan.is_secure)
    return reason{cause::grpc_in_the_clear, {std::to_string(port)}};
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
        used_{held.fixed_sets} {
    used_.sets.insert(naming.default_set());
  }

  void place() {
    for (const auto& [port, each] : placed_.pass_throughs)
      used_.sets.insert(naming_.proxy_set(port));
    for (auto& [port, plan] : ports_)
      add_port(port, plan);
    used_ = admit_routes(placed_, ports_, used_, held_, naming_, limits_);
    auto guards = has_proxy() ? guards_by_port{} : guard_refused_routes();
    drop_refused_routes();
    for (const auto& [port, its_guards] : guards)
      suspend_rules(placed_.tables.at(port), its_guards);
    if (placed_.stage != fallback_stage::off)
      give_streams_their_own_sets();
    if (has_proxy())
      split_rules(placed_, ports_, held_, naming_, limits_, used_.sets);
    for (auto& [port, each] : placed_.pass_throughs)
      each.is_down = each.is_down && (placed_.is_passed(port) || serves_no_route(port));
    add_oci_listeners();
    for (auto& [port, its_guards] : guards)
      add_guards(port, std::move(its_guards));
  }

private:
  using guards_by_port = std::map<int, refusal_guards>;

  bool has_proxy() const { return placed_.stage == fallback_stage::on; }
  bool is_turning_on() const { return placed_.stage == fallback_stage::turning_on; }

  void drop_refused_routes() {
    std::set<shared<route_report>> refused;
    for (const auto& [key, route] : placed_.routes)
      if (route.rejected)
        refused.insert(route.report);
    for (auto& [port, table] : placed_.tables)
      std::erase_if(table, [&](const table_entry& entry) { return refused.contains(entry.route); });
  }

  /// Of a port that OCI ends, and that has routes.
  bool serves_no_route(int port) const {
    const auto is_served = [&](const table_entry& entry) {
      return entry.route && placed_.routes.at(entry.route->meta.key).awaited_port != port
             && (entry.proxied() == nullptr || !held_.facts.is_proxy_down());
    };
    const auto& table = find_or_empty(placed_.tables, port);
    return std::ranges::any_of(table, [](const auto& entry) { return entry.route != nullptr; })
           && std::ranges::none_of(table, is_served);
  }

  /// Such a listener sets no header, so even with no route it must not lead to the proxy.
  void give_streams_their_own_sets() {
    for (const auto& [port, plan] : ports_)
      if (!plan.is_passed && oci::carries_streams(plan.protocol)
          && used_.sets.size() < limits_.backend_sets)
        used_.sets.insert(naming_.for_listener({port}));
  }

  void add_port(int port, port_plan& plan) {
    used_.policies[port] = {};
    // The proxy serves both kinds of route on one port, as OCI's HTTP2 listener does.
    if (plan.is_passed)
      plan.protocol = plan.http_listeners().empty() ? oci::tcp_protocol : oci::http2_protocol;
    for (const auto& each : plan.listeners) {
      if (each.spec->is_http() || plan.is_passed)
        placed_.policy_receipts.merge(each.policy_receipts());
      if (each.spec->is_http())
        continue;
      if (plan.is_passed)
        add_passed_streams(placed_, each, naming_);
      else
        add_stream_routes(placed_, each, naming_);
    }
    if (!oci::carries_streams(plan.protocol))
      add_table(port, plan);
  }

  void add_table(int port, port_plan& plan) {
    auto& table = placed_.tables[port] =
        rank(plan.http_listeners(),
             {plan.protocol == oci::http2_protocol, has_proxy() || is_turning_on()});
    if (has_proxy() || is_turning_on())
      mark_bypasses(table);
    const auto policy = naming_.for_port(port);
    if (plan.protocol.empty())
      plan.protocol = choose_protocol(plan, table, held_.carries_grpc(port),
                                      held_.frozen_sizes.contains(policy));
    used_.policies[port] = find_or_empty(held_.frozen_sizes, policy);

    if (!plan.is_passed)
      placed_.policies_on_oci[port] =
          policies_for_oci(port, plan, table, room_for_policies(), held_, naming_);
    std::erase_if(table, [&](table_entry& entry) { return !add_entry(entry, port, plan); });
    if (!has_proxy())
      add_dropped_matches(port, plan);
  }

  std::size_t count_policy_rules() const {
    return sum_of(placed_.policies_on_oci,
                  [](const auto& each) { return each.second.rules.size(); });
  }

  /// Policies come before routes' filters, but each listener keeps room for its mark.
  std::size_t room_for_policies() const {
    const auto used = held_.fixed_rules + limits_.listeners + count_policy_rules();
    return std::min(limits_.rules_per_rule_set,
                    limits_.rule_set_rules - std::min(used, limits_.rule_set_rules));
  }

  void add_dropped_matches(int port, const port_plan& plan) {
    placed_.dropped[port] =
        filtered(rank(plan.listeners, {.mixes_kinds = plan.protocol == oci::http2_protocol,
                                       .is_of_dropped_matches = true}),
                 [&](const table_entry& entry) {
                   return entry.route && !why_turned_away(entry, plan, port);
                 });
  }

  /// Returns whether the port takes it.
  bool add_entry(table_entry& entry, int port, port_plan& plan) {
    // Such a match has no rule yet, but its route's status must say what it waits for.
    const bool awaits_proxy = is_turning_on() && why_oci_cannot_test(entry.match);
    // With the proxy a route is admitted for nothing, and its rules then compete one by one.
    const auto size = has_proxy() || awaits_proxy
                          ? oci::policy_size{}
                          : size_as_rule(to_condition(entry.hostname, port, entry.match));
    if (!entry.route) {
      used_.policies[port] += size;
      return true;
    }
    auto& route = placed_.routes[entry.route->meta.key];
    if (!route.report) {
      route.report = entry.route;
      route.tag = tag_of(entry.route->id());
    }
    const auto& through =
        *std::ranges::find(plan.listeners, entry.listener_hostname,
                           [](auto& each) { return std::string_view{each.spec->hostname}; });
    route.attach_to(through, naming_);
    if (auto why = why_turned_away(entry, plan, port); why && placed_.is_preparing(port)) {
      route.awaited_port = port;
    } else if (why) {
      route.suspension = placed_.with_obstacle(std::move(*why), port);
      return false;
    }
    const auto beyond_oci = policies_beyond_oci(entry, port, placed_);
    route.note_policies(entry.policies, beyond_oci);
    route.sizes[port] += size;
    route.hosts.insert({port, entry.hostname});
    route.listeners.insert({port, entry.listener_hostname});
    if (awaits_proxy)
      return false;
    if (has_proxy()) {
      plan.longest_route_timeout =
          std::max(plan.longest_route_timeout, idle_timeout_for(entry.rule()));
      return true;
    }
    if (const auto* group = entry.backends();
        group != nullptr && !group->tls && plan.protocol == oci::grpc_protocol)
      entry.placement = suspended{{cause::grpc_needs_tls_policy}};
    if (is_turning_on() && gets_round_a_policy(entry)) {
      entry.placement = suspended{{cause::could_bypass_policy}};
      route.guards_a_policy = true;
    }
    if (!beyond_oci.empty())
      entry.placement = suspended{{cause::policy_needs_proxy, {beyond_oci.front()->title()}}};
    if (const auto* group = entry.backends())
      route.sets.emplace(naming_.backend_set(*group), *group);
    return true;
  }

  bool gets_round_a_policy(const table_entry& entry) {
    if (!told_of_users_) {
      told_of_users_.emplace();
      for (const auto& plan : ports_ | std::views::values)
        told_of_users_->merge(ports_told_of_users(
            rank(plan.http_listeners(), {.mixes_kinds = true, .has_proxy = true})));
    }
    return entry.could_bypass_policy
           || std::ranges::any_of(ports_of(entry.rule()),
                                  [&](const auto& each) { return told_of_users_->contains(each); });
  }

  guards_by_port guard_refused_routes() {
    guards_by_port guards;
    for (const auto& [port, table] : placed_.tables)
      guards[port] =
          guards_for_refused(placed_, port, used_.policies.at(port), held_, naming_, limits_);
    for (auto& [key, route] : placed_.routes) {
      if (route.keeps_old_rules)
        route.rejected = reason{cause::keeps_old_rules, {}, {route.rejected.value()}};
      std::set<cause> shortfalls;
      for (const auto& [port, made] : guards)
        std::ranges::copy(find_or_empty(made.shortfalls, key),
                          std::inserter(shortfalls, shortfalls.end()));
      for (const auto what : shortfalls)
        if (route.rejected)
          route.rejected = reason{what, {}, {*route.rejected}};
    }
    return guards;
  }

  void add_guards(int port, refusal_guards made) {
    auto& table = placed_.tables.at(port);
    insert_guards(table, std::move(made.guards));
    if (held_.refused.of_route({}).times == 0)
      placed_.guarded_hostnames[port] =
          hostnames_to_guard(table, port, used_.policies.at(port) + made.size, limits_);
  }

  rules_by_host place_filters() {
    auto held = held_;
    held.fixed_rules += count_policy_rules();
    for (const auto& route : placed_.kept_routes)
      held.freeze(route);
    return place_listener_rules(placed_.tables, ports_, held, naming_, limits_);
  }

  /// A GRPC port with no routes gets its default set last, and does without the protocol if need
  /// be.
  void settle_protocol(int port, port_plan& plan) {
    if (plan.protocol != oci::grpc_protocol || has_proxy()
        || used_.sets.contains(naming_.default_tls_set(port)))
      return;
    if (used_.sets.size() < limits_.backend_sets)
      used_.sets.insert(naming_.default_tls_set(port));
    else
      plan.protocol = oci::http_protocol;
  }

  void add_oci_listeners() {
    for (auto& [port, plan] : ports_) {
      settle_protocol(port, plan);
      placed_.warnings.merge(plan.warnings);
    }
    placed_.oci_listeners =
        oci_listeners_for(ports_, has_proxy() ? rules_by_host{} : place_filters());
    for (auto& [point, each] : placed_.oci_listeners)
      if (const auto own = naming_.for_listener(point);
          oci::carries_streams(each.protocol) && !placed_.is_passed(point.port))
        each.backend_set =
            placed_.sets.contains(own)
                    || (placed_.stage != fallback_stage::off && used_.sets.contains(own))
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
  allocation used_;
  /// Found only if it is asked for.
  std::optional<std::set<service_port>> told_of_users_;
};

/// Each listener has its own set, so the routes of the ports that OCI serves compete for nothing.
void place_on_network(placement& placed, const port_plans& ports, const observed_usage& held,
                      const names& naming, const oci::limits& limits) {
  auto unlimited = limits;
  unlimited.backend_sets = std::numeric_limits<std::size_t>::max();
  route_placer{placed, filtered(ports, [](const auto& each) { return each.second.is_passed; }),
               held, naming, unlimited}
      .place();
  for (const auto& [port, plan] : ports)
    if (!plan.is_passed)
      add_network_port(placed, port, plan, naming);
}

void note_proxy_ports(placement& placed) {
  std::map<service_port, bool, by_identity> ports;
  for (const auto& [key, route] : placed.routes) {
    if (!is_for_proxy(route))
      continue;
    for (std::size_t index = 0; index < route.report->rules.size(); ++index)
      for (const auto& port : ports_of(route.report->rules[index]))
        ports[port] |= route.proxied_rules.contains(index);
  }
  placed.proxy_ports = {ports.begin(), ports.end()};
}

bool has_room_for_marks(oci_listener_map oci_listeners, const observed_usage& held,
                        const oci::limits& limits) {
  for (auto& [point, each] : oci_listeners)
    each.rules.others += oci::carries_streams(each.protocol) ? 0 : 1;
  return !limit_passed_by(oci_listeners, held, limits);
}

std::string why_proxy_is_off(const placement& placed, const observed_usage& held) {
  if (!placed.listener_marks && !held.are_marks_refused)
    return "OCI has no room for the rule that sets " + listener_header;
  for (const auto& [key, route] : placed.routes)
    for (const auto& rule : route.report->rules)
      if (is_for_proxy(route) && !route.rejected && !route.suspension && rule.backends
          && rule.why_inexact && rule.proxied && rule.proxied->why_oci_only)
        return fmt::format("turning it on would break route {}: {}",
                           to_string(route.report->id().key), describe(rule.proxied->why_oci_only));
  return held.why_proxy_is_off;
}

/// The listeners say it, since no route may need the proxy yet.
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
  share_latest_reports(gateways);
  placement placed{{.stage = held.stage, .is_on_trial = held.is_on_trial}};
  auto ports = place_ports(placed, gateways, held, naming, limits);
  if (naming.is_for_network()) {
    place_on_network(placed, ports, held, naming, limits);
    note_proxy_ports(placed);
    return placed;
  }
  route_placer{placed, std::move(ports), held, naming, limits}.place();
  note_proxy_ports(placed);
  placed.hostname_names = name_hostnames(placed.oci_listeners, held, naming);
  const bool is_marked =
      held.stage == fallback_stage::turning_on
          ? !held.are_marks_refused && has_room_for_marks(placed.oci_listeners, held, limits)
          : held.stage != fallback_stage::off;
  if (is_marked && !gateways.empty())
    placed.listener_marks = held.listener_marks;
  if (held.stage == fallback_stage::turning_on)
    note_why_proxy_is_off(placed, held);
  return placed;
}

} // namespace troupe::rules
