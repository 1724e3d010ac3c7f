#include "actors/load_balancer/lingering_sets.hpp"

#include "actors/rules/fill.hpp"

namespace troupe {
namespace {

/// By the name of each lingering set, the names of the policies that lead to it.
std::map<std::string, std::set<std::string>> lingering_uses(const rules::comparison& state) {
  std::map<std::string, std::set<std::string>> uses;
  for (const auto& [policy_name, policy] : state.observed.policies)
    for (const auto& rule : policy.rules)
      if (state.ours.naming.is_ours(rule.backend_set)
          && !state.wanted.backend_sets.contains(rule.backend_set))
        uses[rule.backend_set].insert(policy_name);
  return uses;
}

/// The port behind each name that one of the Service's own sets could have.
std::map<std::string, int> sets_of(const service& subject, const rules::names& naming) {
  std::map<std::string, int> ports;
  for (const auto& port : subject.ports)
    for (const bool uses_tls : {false, true})
      ports[naming.backend_set({subject.meta.key, port.number}, uses_tls)] = port.number;
  return ports;
}

task<oci::configuration> follow_by_name(context& self, const std::set<std::string>& names,
                                        const rules::comparison& state,
                                        const std::optional<rules::node_addresses>& nodes) {
  oci::configuration followed;
  // A name holds only a digest, so every Service has to be tried.
  auto selecting = self.select<service>(every_object);
  const auto services = co_await selecting;
  for (const auto& candidate : services) {
    const auto& key = candidate->meta.key;
    for (const auto& [name, port] : sets_of(*candidate, state.ours.naming)) {
      if (!names.contains(name))
        continue;
      auto finding = self.select<endpoint_slice>(endpoint_slice::of_service(key));
      const auto slices = co_await finding;
      const auto report = share(rules::report_on(*candidate, slices.to_vector()));
      if (const auto known = rules::destinations_of({key, port}, {{{key, report}}, nodes}))
        (followed.backend_sets[name] = state.observed.backend_sets.at(name)).backends =
            known->backends;
    }
  }
  co_return followed;
}

/// A weighted set's name leads to no Service, but a rule that is moving to the proxy still has it.
void follow_weighted(oci::configuration& followed, const std::set<std::string>& names,
                     const rules::comparison& state, const rules::placement& placed,
                     const rules::backend_supply& supply) {
  std::map<std::string, backend_group> groups;
  for (const auto& [key, route] : placed.routes) {
    for (const auto& [index, why] : route.proxied_rules) {
      const auto& group = route.report->rules[index].backends;
      const auto name = group ? state.ours.naming.backend_set(*group) : "";
      if (names.contains(name)
          && followed.backend_sets.emplace(name, state.observed.backend_sets.at(name)).second)
        groups[name] = *group;
    }
  }
  rules::fill_backend_sets(followed, groups, supply, state.observed, {}, state.limits);
}

} // namespace

task<lingering_sets> follow_lingering_sets(context& self, const rules::comparison& state,
                                           const rules::placement& placed,
                                           const rules::backend_supply& supply,
                                           bool are_routes_held) {
  const auto uses = lingering_uses(state);
  std::set<std::string> names;
  for (const auto& [name, policies] : uses)
    if (are_routes_held || policies.size() > 1)
      names.insert(name);
  lingering_sets found;
  if (!names.empty()) {
    auto following = follow_by_name(self, names, state, supply.nodes);
    found.followed = co_await following;
    follow_weighted(found.followed, names, state, placed, supply);
  }
  found.has_unfollowed = found.followed.backend_sets.size() < uses.size();
  co_return found;
}

} // namespace troupe
