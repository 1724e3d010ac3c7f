#include "actors/load_balancer/retained_sets.hpp"

#include "actors/rules/compile/fill.hpp"

#include <algorithm>

namespace troupe {
namespace {

/// What leads to a retained set.
struct set_uses {
  std::set<std::string> policies;
  std::set<rules::route_tag> routes;
};

std::map<std::string, set_uses> retained_uses(const rules::comparison& state) {
  std::map<std::string, set_uses> uses;
  for (const auto& [policy_name, policy] : state.observed.policies) {
    for (const auto& rule : policy.rules) {
      if (!state.ours.naming.is_ours(rule.backend_set)
          || state.wanted.backend_sets.contains(rule.backend_set))
        continue;
      uses[rule.backend_set].policies.insert(policy_name);
      uses[rule.backend_set].routes.insert(rules::owner_of(rule));
    }
  }
  return uses;
}

groups_by_set groups_on_proxy(const rules::placement& placed, const rules::names& naming) {
  groups_by_set groups;
  for (const auto& [key, route] : placed.routes)
    for (const auto& [index, why] : route.proxied_rules)
      if (const auto& group = route.report->rules[index].backends)
        groups.emplace(naming.backend_set(*group), *group);
  return groups;
}

bool is_free_to_move(const set_uses& uses, const rules::ownership& ours,
                     const rules::exclusions& excluded) {
  const auto can_leave = [&](const rules::route_tag& route) {
    return excluded.routes_leaving_for_proxy.contains(route)
           && !excluded.backed_off_routes.contains(route);
  };
  const auto can_be_written = [&](const std::string& name) {
    return ours.may_change(name)
           && !excluded.backed_off_targets.contains(oci::target_of(oci::routing_policy{name}));
  };
  return std::ranges::all_of(uses.routes, can_leave)
         && std::ranges::all_of(uses.policies, can_be_written);
}

/// Whether the set's Pods outlast a drain, but not the move. Unprotected ones are better kept from
/// OCI.
bool needs_drains(const backend_group& group, const set_uses& uses,
                  const rules::backend_supply& supply) {
  const auto stops_within = [&](int writes) {
    return std::ranges::any_of(group.members, [&](const weighted_backend& each) {
      return rules::safety_of(each.target, supply, writes)
             == rules::rollout_safety::unprotected_pods;
    });
  };
  return !stops_within(rules::writes_to_drain)
         && stops_within(1 + static_cast<int>(uses.policies.size()));
}

/// The port behind each name that one of the Service's own sets could have.
std::map<std::string, int> sets_of(const service& subject, const rules::names& naming) {
  std::map<std::string, int> ports;
  for (const auto& port : subject.ports)
    for (const bool uses_tls : {false, true})
      ports[naming.backend_set({subject.meta.key, port.number}, uses_tls)] = port.number;
  return ports;
}

/// A Service that no route names has no actor to report on it.
task<shared<service_report>> report_for(context& self, shared<service> subject) {
  const auto slices =
      co_await self.select<endpoint_slice>(endpoint_slice::of_service(subject->meta.key));
  co_return share(rules::report_on(*subject, slices.to_vector()));
}

/// A name holds only a digest, so for one that this replica has never placed, every Service has to
/// be tried.
task<std::vector<shared<service>>> candidates_for(context& self, const std::set<std::string>& names,
                                                  const groups_by_set& known) {
  std::set<object_key> keys;
  for (const auto& name : names) {
    const auto* const group = find_or_null(known, name);
    if (group == nullptr)
      co_return (co_await self.select<service>(every_object)).to_vector();
    for (const auto& member : group->members)
      keys.insert(member.target.service);
  }
  std::vector<shared<service>> candidates;
  for (const auto& key : keys)
    if (auto found = co_await self.find<service>(key))
      candidates.push_back(std::move(found));
  co_return candidates;
}

task<oci::configuration> follow_by_name(context& self, const std::set<std::string>& names,
                                        const groups_by_set& known_groups,
                                        const rules::comparison& state,
                                        const std::optional<rules::node_addresses>& nodes) {
  oci::configuration followed;
  for (const auto& candidate : co_await candidates_for(self, names, known_groups)) {
    const auto& key = candidate->meta.key;
    for (const auto& [name, port] : sets_of(*candidate, state.ours.naming)) {
      if (!names.contains(name))
        continue;
      const auto report = co_await report_for(self, candidate);
      if (const auto known = rules::destinations_of({key, port}, {{{key, report}}, nodes}))
        (followed.backend_sets[name] = state.observed.backend_sets.at(name)).backends =
            known->backends;
    }
  }
  co_return followed;
}

/// A weighted set's name leads to no Service, so it takes one of `groups` to follow it.
task<done> follow_weighted(context& self, oci::configuration& followed, groups_by_set groups,
                           const rules::comparison& state, rules::backend_supply supply) {
  for (const auto& [name, group] : groups) {
    followed.backend_sets[name] = state.observed.backend_sets.at(name);
    for (const auto& member : group.members)
      if (const auto& key = member.target.service; !supply.services.contains(key))
        if (const auto subject = co_await self.find<service>(key))
          supply.services[key] = co_await report_for(self, subject);
  }
  rules::fill_backend_sets(followed, groups, supply, state.observed, {}, state.limits);
  co_return done{};
}

} // namespace

void note_groups(groups_by_set& known, const rules::placement& placed,
                 const oci::configuration& observed) {
  std::erase_if(known,
                [&](const auto& each) { return !observed.backend_sets.contains(each.first); });
  for (const auto& [key, route] : placed.routes)
    for (const auto& [name, group] : route.sets)
      if (!(route.rejected && known.contains(name)))
        known[name] = group;
}

task<retained_sets> follow_retained_sets(context& self, const rules::comparison& state,
                                         const rules::placement& placed,
                                         const rules::backend_supply& supply,
                                         const rules::exclusions& excluded,
                                         const groups_by_set& known_groups, bool are_routes_held) {
  const auto all_uses = retained_uses(state);
  retained_sets found;
  if (all_uses.empty())
    co_return found;
  auto groups = groups_on_proxy(placed, state.ours.naming);
  std::set<std::string> names;
  for (const auto& [name, uses] : all_uses) {
    const bool is_moving = groups.contains(name) && is_free_to_move(uses, state.ours, excluded);
    if (is_moving ? needs_drains(groups.at(name), uses, supply)
                  : are_routes_held || uses.policies.size() > 1)
      names.insert(name);
  }
  if (!names.empty()) {
    found.followed = co_await follow_by_name(self, names, known_groups, state, supply.nodes);
    for (const auto& [name, group] : known_groups)
      if (!group.identity.empty())
        groups.emplace(name, group);
    std::erase_if(groups, [&](const auto& each) {
      return !names.contains(each.first) || found.followed.backend_sets.contains(each.first);
    });
    co_await follow_weighted(self, found.followed, std::move(groups), state, supply);
  }
  found.has_unfollowed = found.followed.backend_sets.size() < all_uses.size();
  co_return found;
}

} // namespace troupe
