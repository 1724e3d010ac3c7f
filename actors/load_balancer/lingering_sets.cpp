#include "actors/load_balancer/lingering_sets.hpp"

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

task<oci::configuration> follow(context& self, const std::set<std::string>& names,
                                const rules::comparison& state,
                                const std::optional<rules::node_addresses>& nodes) {
  oci::configuration followed;
  if (names.empty())
    co_return followed;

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

} // namespace

task<lingering_sets> follow_lingering_sets(context& self, const rules::comparison& state,
                                           const std::optional<rules::node_addresses>& nodes,
                                           bool are_routes_held) {
  const auto uses = lingering_uses(state);
  std::set<std::string> names;
  for (const auto& [name, policies] : uses)
    if (are_routes_held || policies.size() > 1)
      names.insert(name);
  auto following = follow(self, names, state, nodes);
  lingering_sets found;
  found.followed = co_await following;
  found.has_unfollowed = found.followed.backend_sets.size() < uses.size();
  co_return found;
}

} // namespace troupe
