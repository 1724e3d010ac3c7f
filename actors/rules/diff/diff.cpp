#include "actors/rules/diff/diff.hpp"

#include "actors/rules/compile/desired_state.hpp"
#include "actors/rules/diff/listener_writes.hpp"
#include "actors/rules/diff/policy_merge.hpp"
#include "actors/rules/diff/unused_parts.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

using verb = oci::write::verb;

/// The set with as many of its backends as OCI has room for before other sets shrink. Until a new
/// CA bundle is there it keeps its old TLS, so that endpoints need not wait.
oci::backend_set fitted(oci::backend_set set, const comparison& state) {
  trim(set.backends, room_in(state, set.name), backends_in(state.observed, set.name));
  if (const auto present = state.observed.backend_sets.find(set.name);
      present != state.observed.backend_sets.end() && !has_certificate(state.observed, set.tls))
    set.tls = present->second.tls;
  return set;
}

/// Another cluster's proxy has other pods and another authority, which must arrive in one write.
bool awaits_new_proxy_authority(const oci::backend_set& set, const comparison& state) {
  const auto& present = backends_in(state.observed, set.name);
  return set.name == state.ours.naming.default_set() && !has_certificate(state.observed, set.tls)
         && !set.backends.empty() && !present.empty()
         && std::ranges::none_of(set.backends,
                                 [&](const auto& each) { return has_endpoint(present, each); });
}

oci::write update_of(oci::backend_set next, oci::backend_set present) {
  std::vector<oci::backend> added;
  std::vector<oci::backend> removed;
  std::ranges::set_difference(next.backends, present.backends, std::back_inserter(added));
  std::ranges::set_difference(present.backends, next.backends, std::back_inserter(removed));
  present.backends = next.backends;
  const bool differs_otherwise = present != next;
  oci::write change{verb::update, std::move(next)};
  if (differs_otherwise || added.size() > 1 || removed.size() > 1)
    return change;
  if (removed.empty())
    change.lone_backend = {verb::create, added.front()};
  else if (added.empty())
    change.lone_backend = {verb::remove, removed.front()};
  else if (added.front().address == removed.front().address
           && added.front().port == removed.front().port)
    change.lone_backend = {verb::update, added.front()};
  return change;
}

class planner {
public:
  planner(const comparison& state, const exclusions& excluded)
      : state_(state), excluded_(excluded) {}

  std::optional<planned_write> next() const {
    for (const auto stage :
         {&planner::move_to_proxy, &planner::change_settings, &planner::open_port_to_proxy,
          &planner::make_part, &planner::remove_unused_part, &planner::free_a_slot,
          &planner::clear_way_for_grpc})
      if (auto planned = (this->*stage)())
        return planned;
    return std::nullopt;
  }

private:
  std::optional<planned_write> make_part() const {
    for (const auto stage :
         {&planner::create_certificate, &planner::create_set, &planner::create_listener_part,
          &planner::write_listener_early, &planner::write_policy, &planner::write_listener_late})
      if (auto planned = (this->*stage)())
        return planned;
    return std::nullopt;
  }

  /// The proxy serves every route of a port once that has its listeners. So on a new port they come
  /// before the routes' own sets, and one port is finished before the next is begun.
  std::optional<planned_write> open_port_to_proxy() const {
    for (const auto& [port, needed] : targets_to_open_ports(state_)) {
      auto all_else = excluded_;
      all_else.backed_off_targets.merge(filtered(
          differing_targets(state_), [&](const auto& each) { return !needed.contains(each); }));
      if (auto planned = planner{state_, all_else}.make_part())
        return planned;
    }
    return std::nullopt;
  }

  /// The policy that moves the most routes goes first, so that latecomers keep none waiting.
  std::optional<planned_write> move_to_proxy() const {
    const auto& leaving = excluded_.routes_leaving_for_proxy;
    if (leaving.empty())
      return std::nullopt;
    const auto is_leaving = [&](const route_tag& route) { return leaving.contains(route); };
    std::optional<planned_write> best;
    std::ptrdiff_t most_moves = 0;
    for (const auto& [name, policy] : state_.wanted.policies) {
      auto planned = is_port_as_wanted(name) ? policy_write(policy) : std::nullopt;
      const auto moves = planned ? std::ranges::count_if(planned->routes, is_leaving) : 0;
      if (!planned || moves <= most_moves)
        continue;
      most_moves = moves;
      planned->is_urgent = true;
      best = std::move(planned);
    }
    return best;
  }

  /// Whether the port's listeners and rule sets are as wanted, so that none need be written before
  /// its policy.
  bool is_port_as_wanted(const std::string& policy_name) const {
    const auto port = state_.wanted.listeners.at(policy_name).port;
    return std::ranges::all_of(state_.wanted.listeners, [&](const auto& each) {
      const auto& listener = each.second;
      return listener.port != port
             || (is_as_wanted(before_renewal(listener), state_.observed.listeners)
                 && rules_of(listener, state_.wanted) == rules_of(listener, state_.observed));
    });
  }

  /// The wanted listener, but with the certificate that it has now.
  oci::listener before_renewal(oci::listener listener) const {
    const auto present = state_.observed.listeners.find(listener.name);
    if (listener.tls && present != state_.observed.listeners.end() && present->second.tls)
      listener.tls->certificate_name = present->second.tls->certificate_name;
    return listener;
  }

  std::optional<planned_write> change_settings() const {
    return first_allowed(settings_writes(state_));
  }

  /// One that is known only by its name cannot be made.
  std::optional<planned_write> create_certificate() const {
    std::vector<oci::write> writes;
    for (const auto& [name, certificate] : state_.wanted.certificates)
      if (!state_.observed.certificates.contains(name)
          && (!certificate.chain.empty() || !certificate.authorities.empty()))
        writes.push_back({verb::create, certificate});
    return first_allowed(writes);
  }

  std::optional<planned_write> create_set() const {
    std::vector<oci::write> writes;
    for (const auto& [name, set] : state_.wanted.backend_sets) {
      if (state_.observed.backend_sets.contains(name) || !has_certificate(state_.observed, set.tls))
        continue;
      writes.push_back(put(fitted(set, state_), state_.observed.backend_sets));
      // Every policy and listener needs a default set, so those go first.
      if (is_a_default_set(name))
        std::rotate(writes.begin(), writes.end() - 1, writes.end());
    }
    if (writes.empty() || has_room_for_a_set())
      return first_allowed(writes);
    return make_room_for_a_set();
  }

  /// The policies are yet to be written, and their old rules may rely on a host's rule set.
  std::optional<planned_write> make_room_for_a_set() const {
    auto spared = listeners_to_spare(state_);
    for (const auto& [name, listener] : state_.observed.listeners)
      if (!listener.hostnames.empty() && state_.wanted.policies.contains(listener.routing_policy))
        spared.insert(name);
    return first_allowed(removals(state_, spared));
  }

  std::optional<planned_write> create_listener_part() const {
    return first_allowed(listener_part_writes(state_));
  }

  std::optional<planned_write> write_listener_early() const {
    return first_allowed(listener_writes(state_, write_phase::before_policies));
  }

  std::optional<planned_write> write_listener_late() const {
    return first_allowed(listener_writes(state_, write_phase::after_policies));
  }

  /// A policy that would fail a held route's requests goes after the other ports' listeners, since
  /// those may be all that the route is waiting for.
  std::optional<planned_write> write_policy() const {
    std::map<int, planned_write> deferred;
    for (const auto& [name, policy] : state_.wanted.policies) {
      auto planned = policy_write(policy);
      if (!planned)
        continue;
      const auto& merged = std::get<oci::routing_policy>(planned->change.part).rules;
      const auto& present = rules_in(state_.observed, name);
      if (!cuts_off_held_rules(merged, policy.rules, present)
          && !removes_ahead_of_held_rules(merged, policy.rules, present))
        return planned;
      deferred.emplace(state_.wanted.listeners.at(name).port, std::move(*planned));
    }
    if (deferred.empty())
      return std::nullopt;
    auto elsewhere = listener_writes(state_, write_phase::after_policies);
    std::erase_if(elsewhere, [&](const planned_write& each) {
      const auto* const listener = std::get_if<oci::listener>(&each.change.part);
      return listener == nullptr || deferred.contains(listener->port);
    });
    return first_allowed(elsewhere).value_or(first_to_go(deferred));
  }

  /// Held routes wait for a port that is to gain TLS, so if all must wait, that one goes first.
  planned_write first_to_go(const std::map<int, planned_write>& deferred) const {
    const auto gains_tls = [&](const auto& each) {
      const auto name = state_.ours.naming.for_port(each.first);
      return state_.wanted.listeners.at(name).tls
             && !find_or_empty(state_.observed.listeners, name).tls;
    };
    const auto awaited = std::ranges::find_if(deferred, gains_tls);
    return (awaited != deferred.end() ? awaited : deferred.begin())->second;
  }

  std::optional<planned_write> policy_write(const oci::routing_policy& policy) const {
    const auto default_set = default_set_at_hand(policy.name);
    if (!default_set)
      return std::nullopt;
    auto wanted = policy.rules;
    for (auto& rule : wanted)
      if (owner_of(rule).empty() || is_left_to_proxy(rule, *default_set))
        rule.backend_set = *default_set;
    const auto& present = rules_in(state_.observed, policy.name);
    if (wanted == present)
      return std::nullopt;
    const auto held = routes_to_hold(wanted, present);
    oci::routing_policy next{policy.name, merge_rules(wanted, present, held, *default_set)};
    postpone_listener_ends(next.rules, present, state_.limits);
    if (next.rules == present || is_backed_off(oci::target_of(next)) || awaits_end_of_grpc(next))
      return std::nullopt;
    auto routes = changed_routes(next.rules, present);
    const bool adds_unowned = adds_unowned_rules(next.rules, present);
    return {{.change = put(std::move(next), state_.observed.policies),
             .routes = std::move(routes),
             .adds_unowned_rules = adds_unowned}};
  }

  /// OCI would refuse the policy while a GRPC listener still has it.
  bool awaits_end_of_grpc(const oci::routing_policy& policy) const {
    const auto is_grpc = [&](const oci::listener& each) {
      return each.routing_policy == policy.name && each.protocol == oci::grpc_protocol;
    };
    return std::ranges::any_of(state_.observed.listeners | std::views::values, is_grpc)
           && std::ranges::any_of(policy.rules, [&](const auto& rule) {
                return leads_to_plaintext(rule, state_.observed);
              });
  }

  /// Until its set is ready a rule is its own guard. Were it held back, the rules below it would
  /// take its requests.
  bool is_left_to_proxy(const oci::routing_rule& rule, const std::string& default_set) const {
    return !is_filled(state_, rule.backend_set) && !backends_in(state_.wanted, default_set).empty()
           && is_filled(state_, default_set)
           && !excluded_.routes_to_keep_direct.contains(owner_of(rule));
  }

  /// While there is no room for a port's new default set, its old one serves, so that the routes
  /// that have gone can give up their sets.
  std::optional<std::string> default_set_at_hand(const std::string& policy_name) const {
    const auto& wanted = state_.wanted.listeners.at(policy_name).default_backend_set;
    if (state_.observed.backend_sets.contains(wanted))
      return wanted;
    if (has_room_for_a_set())
      return std::nullopt;
    if (const auto* listener = find_or_null(state_.observed.listeners, policy_name);
        listener != nullptr && !listener->routing_policy.empty())
      return listener->default_backend_set;
    // A policy that has lost its listener still holds sets.
    if (state_.observed.policies.contains(policy_name) && has_default_set())
      return state_.ours.naming.default_set();
    return std::nullopt;
  }

  std::set<route_tag> routes_to_hold(const rule_list& wanted, const rule_list& present) const {
    auto held = state_.ours.frozen_routes;
    held.insert(excluded_.backed_off_routes.begin(), excluded_.backed_off_routes.end());
    for (const auto& rule : wanted)
      if (!is_filled(state_, rule.backend_set))
        held.insert(owner_of(rule));
    held.erase(route_tag{});

    std::vector<route_tag> fresh;
    std::vector<route_tag> suspects;
    for (const auto& route : changed_routes(wanted, present))
      if (held.insert(route).second)
        (excluded_.suspect_routes.contains(route) ? suspects : fresh).push_back(route);
    // New guards go without the routes that may make OCI refuse them.
    const bool adds_guards = adds_unowned_rules(wanted, present);
    if (excluded_.batch_limit == 0 && adds_guards)
      return held;
    auto batch = changes_that_fit(fresh, std::max<std::size_t>(excluded_.batch_limit, 1), wanted,
                                  present, state_.limits);
    if (batch.empty() && !adds_guards)
      batch = changes_that_fit(suspects, 1, wanted, present, state_.limits);
    for (const auto& route : batch)
      held.erase(route);
    return held;
  }

  std::optional<planned_write> remove_unused_part() const {
    return first_allowed(removals(state_, listeners_to_spare(state_)));
  }

  /// The last resort. A route is moving to a set that there is no room for until its old set has
  /// gone, so the rules that lead to the old set must fail closed for a while, or go to the
  /// fallback proxy.
  std::optional<planned_write> free_a_slot() const {
    const auto old_set = set_to_sacrifice();
    if (!old_set)
      return std::nullopt;
    const bool has_proxy = !backends_in(state_.observed, state_.ours.naming.default_set()).empty();
    for (auto [name, policy] : state_.observed.policies) {
      const auto listener = state_.observed.listeners.find(name);
      for (auto& rule : policy.rules)
        if (rule.backend_set == *old_set)
          rule.backend_set = listener == state_.observed.listeners.end()
                                 ? state_.ours.naming.default_set()
                                 : listener->second.default_backend_set;
      if (is_as_wanted(policy, state_.observed.policies) || is_backed_off(oci::target_of(policy)))
        continue;
      return {{{verb::update, policy},
               {},
               has_proxy ? ""
                         : "OCI has no room for the new backend set until " + *old_set
                               + " is gone, so requests for it fail meanwhile"}};
    }
    return std::nullopt;
  }

  /// A route may be waiting for the very listener that its old rules keep from turning GRPC.
  std::optional<planned_write> clear_way_for_grpc() const {
    for (auto [name, policy] : state_.observed.policies) {
      const auto listener = state_.wanted.listeners.find(name);
      if (listener == state_.wanted.listeners.end()
          || listener->second.protocol != oci::grpc_protocol
          || !state_.observed.backend_sets.contains(listener->second.default_backend_set))
        continue;
      for (auto& rule : policy.rules)
        if (leads_to_plaintext(rule, state_.observed))
          rule.backend_set = listener->second.default_backend_set;
      if (!is_as_wanted(policy, state_.observed.policies) && !is_backed_off(oci::target_of(policy)))
        return {{{verb::update, policy},
                 {},
                 "an OCI GRPC listener reaches no backend in the clear, so such rules of " + name
                     + " fail until they have changed"}};
    }
    return std::nullopt;
  }

  std::optional<std::string> set_to_sacrifice() const {
    std::set<route_tag> waiting;
    for (const auto& [name, policy] : state_.wanted.policies)
      for (const auto& rule : policy.rules)
        if (lacks_room(state_, rule.backend_set))
          waiting.insert(owner_of(rule));
    if (waiting.empty() || !has_default_set() || has_unused_parts(state_))
      return std::nullopt;

    auto fixed = observe_usage(state_.observed, state_.ours).fixed_sets;
    fixed.merge(sets_of_backed_off_routes());
    for (const auto& [name, policy] : state_.observed.policies)
      for (const auto& rule : policy.rules)
        if (waiting.contains(owner_of(rule)) && !fixed.contains(rule.backend_set)
            && !state_.wanted.backend_sets.contains(rule.backend_set))
          return rule.backend_set;
    return std::nullopt;
  }

  std::set<std::string> sets_of_backed_off_routes() const {
    std::set<std::string> sets;
    for (const auto& [name, policy] : state_.observed.policies)
      for (const auto& rule : policy.rules)
        if (excluded_.backed_off_routes.contains(owner_of(rule)))
          sets.insert(rule.backend_set);
    return sets;
  }

  bool is_a_default_set(const std::string& name) const {
    return std::ranges::any_of(state_.wanted.listeners, [&](const auto& each) {
      return each.second.default_backend_set == name;
    });
  }

  bool has_room_for_a_set() const {
    return state_.observed.backend_sets.size() < state_.limits.backend_sets;
  }

  bool has_default_set() const {
    return state_.observed.backend_sets.contains(state_.ours.naming.default_set());
  }

  bool is_backed_off(const std::string& target) const {
    return excluded_.backed_off_targets.contains(target);
  }

  /// `Write` is a write, or a planned one.
  template <class Write>
  std::optional<planned_write> first_allowed(const std::vector<Write>& writes) const {
    for (const auto& each : writes)
      if (planned_write planned{each}; !is_backed_off(oci::target_of(planned.change)))
        return planned;
    return std::nullopt;
  }

  const comparison& state_;
  const exclusions& excluded_;
};

} // namespace

std::vector<oci::write> endpoint_writes(const comparison& state, const exclusions& excluded) {
  std::vector<oci::write> writes;
  for (const auto& [name, set] : state.wanted.backend_sets) {
    if (!state.observed.backend_sets.contains(name)
        || excluded.backed_off_targets.contains(oci::target_of(set))
        || awaits_new_proxy_authority(set, state))
      continue;
    // Nothing goes in the clear for want of a CA bundle.
    if (auto next = fitted(set, state);
        !is_as_wanted(next, state.observed.backend_sets) && (next.tls || !set.tls))
      writes.push_back(update_of(std::move(next), state.observed.backend_sets.at(name)));
  }
  return writes;
}

std::vector<oci::write> settings_writes(const comparison& state) {
  std::vector<oci::write> writes;
  oci::for_each_setting([&]<class Setting>(oci::setting_member<Setting> member) {
    if (const auto& wanted = state.wanted.*member;
        wanted && wanted != (state.observed.*member).value_or(Setting{}))
      writes.push_back({verb::update, *wanted});
  });
  return writes;
}

std::optional<planned_write> next_structural_write(const comparison& state,
                                                   const exclusions& excluded) {
  return planner{state, excluded}.next();
}

bool has_unused_parts(const comparison& state) {
  return !removals(state).empty();
}

std::set<std::string> differing_targets(const comparison& state) {
  std::set<std::string> targets;
  oci::for_each_child_kind([&](auto children) {
    for (const auto& [name, child] : state.wanted.*children)
      if (!is_as_wanted(child, state.observed.*children))
        targets.insert(oci::target_of(child));
  });
  for (const auto& writes : {settings_writes(state), removals(state)})
    for (const auto& change : writes)
      targets.insert(oci::target_of(change));
  return targets;
}

} // namespace troupe::rules
