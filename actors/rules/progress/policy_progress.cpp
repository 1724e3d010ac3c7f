#include "actors/rules/progress/policy_progress.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/diff/policy_merge.hpp"
#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/place/oci_policies.hpp"
#include "actors/rules/status/reasons.hpp"
#include "actors/rules/table/policies.hpp"

namespace troupe::rules {
namespace {

using policy_progress = policy_outcome::progress;

struct policy_verdict {
  policy_progress state = policy_progress::enforced;
  std::string detail;
};

policy_verdict worse_of(policy_verdict one, policy_verdict other) {
  return other.state > one.state ? std::move(other) : std::move(one);
}

/// The routes whose rules OCI does not hold as wanted, in one port's routing policy.
std::set<route_tag> routes_changing_on(int port, const comparison& state) {
  const auto name = state.ours.naming.for_port(port);
  return changed_routes(rules_in(state.wanted, name), rules_in(state.observed, name));
}

class policy_judge {
public:
  policy_judge(const comparison& state, const placement& placed, const failures& known,
               const backend_supply& supply)
      : state_(state), placed_(placed), known_(known), supply_(supply), naming_(state.ours.naming) {
    for (const auto& [key, route] : placed.routes)
      for (const auto& policy : route.policies_beyond_oci)
        beyond_oci_[policy->source.id].push_back(&route);
  }

  /// For a policy on the Gateway, or on one of its ListenerSets.
  policy_verdict on_listeners(const boxed<policy_report>& policy, const gateway_input& gateway) {
    policy_verdict found;
    const auto& intent = *gateway.intent;
    const auto& rejected = find_or_empty(placed_.rejected_listeners, intent.gateway_key());
    for (const auto& each : intent.listeners)
      if (!rejected.contains(each.point()) && contains(policies_on(gateway, each), policy)
          && (each.is_http() || policy->checks_clients()))
        found = worse_of(found, each.is_http() || placed_.is_passed(each.port)
                                    ? on_port(policy, each.port, intent.source.uid)
                                    : on_streams(policy, each.port));
    return found;
  }

  policy_verdict on_route(const boxed<policy_report>& policy, const route_report& report) {
    const auto* const route = find_or_null(placed_.routes, report.meta.key);
    policy_verdict found;
    if (route == nullptr || covers_a_dropped_rule(policy, report))
      found = {policy_progress::unserved,
               fmt::format("a rule of {} {} is not served, so a broader route may take its "
                           "requests; the route's status says why",
                           report.source.id.kind, to_string(report.source.id.key))};
    if (route != nullptr)
      for (const auto& [port, size] : route->sizes)
        found = worse_of(found, on_port(policy, port, report.source.uid));
    return found;
  }

private:
  bool covers_a_dropped_rule(const boxed<policy_report>& policy, const route_report& report) const {
    for (std::size_t index = 0; index < report.rules.size(); ++index) {
      const auto& rule = report.rules[index];
      const bool is_for_proxy = placed_.stage != fallback_stage::off && rule.proxied
                                && !rule.proxied->further_matches.empty();
      if (rule.matches.empty() && !is_for_proxy && contains(policies_on(report, index), policy))
        return true;
    }
    return false;
  }

  policy_verdict waiting_for_oci(const std::optional<failure>& why) const {
    if (const auto& cause = why ? why : known_.overall)
      return {policy_progress::failed, to_string(*cause)};
    return {policy_progress::pending, "waiting for OCI"};
  }

  policy_verdict waiting_for(const auto& part) const {
    const auto* const why = find_or_null(known_.by_target, oci::target_of(part));
    return waiting_for_oci(why != nullptr ? std::optional{*why} : std::nullopt);
  }

  policy_verdict on_port(const boxed<policy_report>& policy, int port, const std::string& owner) {
    const bool has_proxy = placed_.stage == fallback_stage::on;
    const auto at_proxy = has_proxy ? by_proxy(receipts_for({policy}, owner)) : policy_verdict{};
    if (placed_.is_passed(port))
      return worse_of(by_listener(port), at_proxy);
    auto found = worse_of(worse_of(by_rule_set(port), by_routing(policy, port)), at_proxy);
    if (has_proxy || !closes_a_rule(policy, port))
      return found;
    if (placed_.stage == fallback_stage::turning_on && placed_.why_proxy_is_off.empty())
      return worse_of(found, {policy_progress::pending, "waiting for the fallback proxy"});
    const auto* const caveat =
        placed_.stage == fallback_stage::off
            ? "; but OCI cannot refuse another spelling of a path or a host, "
              "which any other rule to the same Service may take"
            : "";
    return worse_of(found, {policy_progress::closed,
                            fmt::format("only the fallback proxy can enforce it, so the rules that "
                                        "it covers get 502{}",
                                        caveat)});
  }

  bool closes_a_rule(const boxed<policy_report>& policy, int port) const {
    return std::ranges::any_of(find_or_empty(beyond_oci_, policy->source.id), [&](auto* route) {
      return route->sizes.contains(port) && contains(route->policies_beyond_oci, policy);
    });
  }

  /// With no pod, nothing gets past the proxy.
  policy_verdict by_proxy(const generations& receipts) const {
    const auto& [name, generation] = *receipts.begin();
    const auto pods = pods_of(supply_.proxy->target, supply_);
    const auto* const loaded = find_or_null(*supply_.proxy->loaded, name);
    if ((pods && pods->backends.empty()) || (loaded != nullptr && *loaded >= generation))
      return {};
    return {policy_progress::pending, "waiting for every pod of the fallback proxy to load it"};
  }

  policy_verdict by_listener(int port) const {
    const auto name = naming_.for_listener({port});
    const auto& wanted = find_or_empty(state_.wanted.listeners, name);
    const auto& present = find_or_empty(state_.observed.listeners, name);
    return wanted.default_backend_set == present.default_backend_set
                   && wanted.protocol == present.protocol
               ? policy_verdict{}
               : waiting_for(oci::listener{name});
  }

  policy_verdict by_rule_set(int port) const {
    const auto& wanted = find_or_empty(placed_.policies_on_oci, port).rules;
    return wanted == policy_rules_on(port, state_.observed, naming_)
               ? by_listener(port)
               : waiting_for(oci::rule_set{naming_.policy_rule_set(port)});
  }

  /// The rules that it covers must have left OCI, and so must those that could get round it.
  policy_verdict by_routing(const boxed<policy_report>& policy, int port) {
    if (!closes_a_rule(policy, port) && !has_frozen_rule(policy, port))
      return {};
    for (const auto* route : changing_routes()) {
      const bool matters = contains(route->policies_beyond_oci, policy)
                           || (route->guards_a_policy && policy->may_refuse_requests());
      if (!matters)
        continue;
      const auto* const why = find_or_null(known_.by_route, route->tag);
      return waiting_for_oci(why != nullptr ? std::optional{*why} : std::nullopt);
    }
    if (has_frozen_rule(policy, port))
      return {policy_progress::failed,
              fmt::format("a route on port {} is quarantined, and OCI keeps its rules", port)};
    return {};
  }

  /// A rule that guards an authoriser's headers may be on any port.
  const std::vector<const placed_route*>& changing_routes() {
    if (changing_)
      return *changing_;
    std::map<int, std::set<route_tag>> by_port;
    const auto is_changing_on = [&](int port, const route_tag& route) {
      if (!by_port.contains(port))
        by_port[port] = routes_changing_on(port, state_);
      return by_port.at(port).contains(route);
    };
    changing_.emplace();
    for (const auto& route : placed_.routes | std::views::values)
      if (std::ranges::any_of(route.sizes | std::views::keys,
                              [&](int port) { return is_changing_on(port, route.tag); }))
        changing_->push_back(&route);
    return *changing_;
  }

  /// Nothing says which listener such a rule is for, so it counts against each policy of a
  /// listener.
  bool has_frozen_rule(const boxed<policy_report>& policy, int port) const {
    const auto is_frozen = [&](const oci::routing_rule& rule) {
      return state_.ours.frozen_routes.contains(owner_of(rule));
    };
    return std::ranges::any_of(policy->targets, &policy_target::names_listeners)
           && !contains(find_or_empty(placed_.policies_on_oci, port).policies, policy)
           && std::ranges::any_of(rules_in(state_.observed, naming_.for_port(port)), is_frozen);
  }

  /// For a port that OCI does not pass through.
  policy_verdict on_streams(const boxed<policy_report>& policy, int port) const {
    const auto& set =
        find_or_empty(state_.wanted.listeners, naming_.for_listener({port})).default_backend_set;
    const bool is_emptied =
        !backends_in(state_.wanted, set).empty() || backends_in(state_.observed, set).empty();
    if (placed_.is_preparing(port) && !placed_.pass_throughs.at(port).is_down)
      return {policy_progress::pending, "waiting for OCI to pass the port to the fallback proxy"};
    const auto why = why_streams_are_closed({policy}).value_or(
        placed_.with_obstacle({cause::policy_needs_proxy, {"it"}}, port));
    return worse_of(
        is_emptied ? by_listener(port) : waiting_for(oci::backend_set{set}),
        {policy_progress::closed, fmt::format("port {} is closed: {}", port, describe(why))});
  }

  const comparison& state_;
  const placement& placed_;
  const failures& known_;
  const backend_supply& supply_;
  const names& naming_;
  /// The routes on which OCI does not enforce each policy.
  std::map<object_id, std::vector<const placed_route*>> beyond_oci_;
  std::optional<std::vector<const placed_route*>> changing_;
};

policy_outcome outcome_of(const boxed<policy_report>& policy, const object_id& target,
                          const gateway_intent& intent, policy_verdict reached) {
  policy_outcome outcome;
  outcome.meta.key = policy_outcome::key_of(policy->source.id.key, target, intent.gateway_key(),
                                            intent.load_balancer_id);
  outcome.report = policy;
  outcome.state = reached.state;
  outcome.detail = std::move(reached.detail);
  return outcome;
}

/// Whether OCI sends some of the port's requests straight to a backend, by a rule that is to go
/// because its route has gone, or has a policy that OCI is not to enforce.
bool has_rule_past_policy(int port, const comparison& state, const placement& placed) {
  std::set<route_tag> uncovered;
  for (const auto& [key, route] : placed.routes)
    if (route.policies_beyond_oci.empty())
      uncovered.insert(route.tag);
  const bool has_covered = uncovered.size() < placed.routes.size();
  const auto name = state.ours.naming.for_port(port);
  const auto& default_set = find_or_empty(state.observed.listeners, name).default_backend_set;
  return std::ranges::any_of(rules_in(state.observed, name), [&](const oci::routing_rule& rule) {
    return !uncovered.contains(owner_of(rule)) && rule.backend_set != default_set && !is_probe(rule)
           && !contains(rules_in(state.wanted, name), rule)
           && (has_covered || !state.ours.frozen_routes.contains(owner_of(rule)));
  });
}

} // namespace

std::vector<policy_outcome> policy_outcomes(const std::vector<gateway_input>& serving,
                                            const comparison& state, const placement& placed,
                                            const failures& known, const backend_supply& supply) {
  policy_judge judge{state, placed, known, supply};
  std::vector<policy_outcome> outcomes;
  for (const auto& gateway : serving) {
    const auto& intent = *gateway.intent;
    for (const auto& policy : gateway.policies)
      if (!policy->is_from_config())
        outcomes.push_back(
            outcome_of(policy, intent.source.id, intent, judge.on_listeners(policy, gateway)));
    for (const auto& route : gateway.routes)
      for (const auto& policy : route->policies)
        outcomes.push_back(outcome_of(policy, route->id(), intent, judge.on_route(policy, *route)));
  }
  return outcomes;
}

std::set<std::string> policy_rules_to_keep(const comparison& state, const placement& placed) {
  std::set<std::string> targets;
  for (const auto& [name, listener] : state.observed.listeners) {
    const auto set = state.ours.naming.policy_rule_set(listener.port);
    const auto* const wanted = find_or_null(state.wanted.listeners, name);
    // The routing policy of a GRPC listener cannot change before the listener has.
    if (wanted == nullptr
        || (listener.protocol == oci::grpc_protocol && wanted->protocol != listener.protocol))
      continue;
    if (!listener.rule_sets.contains(set) || placed.is_passed(listener.port)
        || includes(find_or_empty(state.wanted.rule_sets, set).rules,
                    find_or_empty(state.observed.rule_sets, set).rules)
        || !has_rule_past_policy(listener.port, state, placed))
      continue;
    targets.insert(state.wanted.rule_sets.contains(set) ? oci::target_of(oci::rule_set{set})
                                                        : oci::target_of(listener));
  }
  return targets;
}

std::optional<verdict> verdict_of_policies(const placed_route& route,
                                           const backend_supply& supply) {
  using progress = route_outcome::progress;
  for (const auto& policy : route.policies) {
    if (policy->invalid)
      return verdict{
          progress::suspended,
          describe(reason{cause::policy_is_invalid, {policy->title(), policy->invalid->message}})};
    if (!policy->auth)
      continue;
    const auto& target = policy->authoriser.target;
    const auto closed = ", so " + policy->title() + " admits no one";
    if (const auto pods = pods_of(target, supply); pods && pods->backends.empty())
      return verdict{progress::no_endpoints, pods->why_none + closed};
    if (reach_of(target, supply) == health_state::unhealthy)
      return verdict{progress::unhealthy, "the fallback proxy's health check fails for every pod "
                                          "of Service "
                                              + to_string(target.service) + closed};
  }
  return std::nullopt;
}

} // namespace troupe::rules
