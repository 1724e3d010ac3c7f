#include "actors/load_balancer/lingering_sets.hpp"

namespace troupe {
namespace {

std::set<std::string> lingering_names(const oci::configuration& wanted,
                                      const oci::configuration& observed,
                                      const rules::names& naming) {
  std::set<std::string> names;
  for (const auto& [policy_name, policy] : observed.policies)
    for (const auto& rule : policy.rules)
      if (naming.is_ours(rule.backend_set) && !wanted.backend_sets.contains(rule.backend_set))
        names.insert(rule.backend_set);
  return names;
}

/// The port behind each name that one of the Service's own sets could have.
std::map<std::string, int> sets_of(const service& subject, const rules::names& naming) {
  std::map<std::string, int> ports;
  for (const auto& port : subject.ports)
    for (const bool uses_tls : {false, true})
      ports[naming.backend_set({subject.meta.key, port.number}, uses_tls)] = port.number;
  return ports;
}

} // namespace

task<oci::configuration> follow_lingering_sets(context& self, const oci::configuration& wanted,
                                               const oci::configuration& observed,
                                               const rules::names& naming,
                                               const std::optional<rules::node_addresses>& nodes) {
  const auto names = lingering_names(wanted, observed, naming);
  oci::configuration lingering;
  if (names.empty())
    co_return lingering;

  // A name holds only a digest, so every Service has to be tried.
  auto selecting = self.select<service>(every_object);
  const auto services = co_await selecting;
  for (const auto& candidate : services) {
    const auto& key = candidate->meta.key;
    for (const auto& [name, port] : sets_of(*candidate, naming)) {
      if (!names.contains(name))
        continue;
      auto finding = self.select<endpoint_slice>(endpoint_slice::of_service(key));
      const auto slices = co_await finding;
      const auto report = share(rules::report_on(*candidate, slices.to_vector()));
      if (const auto known = rules::destinations_of({key, port}, {{{key, report}}, nodes}))
        (lingering.backend_sets[name] = observed.backend_sets.at(name)).backends = known->backends;
    }
  }
  co_return lingering;
}

bool leads_to_unfollowed_set(const rules::comparison& state, const oci::configuration& followed,
                             const rules::names& naming) {
  return std::ranges::any_of(
      lingering_names(state.wanted, state.observed, naming),
      [&](const auto& name) { return !followed.backend_sets.contains(name); });
}

} // namespace troupe
