#include "actors/load_balancer/lingering_sets.hpp"

#include "actors/rules/resolve.hpp"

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

} // namespace

task<oci::configuration> follow_lingering_sets(context& self, const oci::configuration& wanted,
                                               const oci::configuration& observed,
                                               const rules::names& naming) {
  const auto names = lingering_names(wanted, observed, naming);
  oci::configuration lingering;
  if (names.empty())
    co_return lingering;

  // A name holds only a digest, so every Service has to be tried.
  auto selecting = self.select<service>(every_object);
  const auto services = co_await selecting;
  for (const auto& candidate : services) {
    for (const auto& port : candidate->ports) {
      const auto name = naming.backend_set({candidate->meta.key, port.number});
      if (!names.contains(name))
        continue;
      auto finding = self.select<endpoint_slice>(endpoint_slice::of_service(candidate->meta.key));
      const auto slices = co_await finding;
      auto ready = rules::ready_endpoints(*candidate, slices.to_vector());
      if (const auto known = ready.extract(port.number))
        lingering.backend_sets[name] = {name, known.mapped()};
    }
  }
  co_return lingering;
}

} // namespace troupe
