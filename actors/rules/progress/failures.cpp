#include "actors/rules/progress/failures.hpp"

#include "actors/rules/progress/listener_readiness.hpp"
#include "messages/oci/write.hpp"

namespace troupe::rules {
namespace {

template <class Map>
std::optional<failure> failure_of(const Map& failures, const std::string& key) {
  const auto found = failures.find(key);
  return found == failures.end() ? std::nullopt : std::optional{found->second};
}

/// The set, and its CA bundle.
std::vector<std::string> targets_of(const std::string& set_name, const comparison& state) {
  const auto& set = state.wanted.backend_sets.at(set_name);
  std::vector targets{oci::target_of(set)};
  if (set.tls)
    for (const auto& name : set.tls->certificate_names())
      targets.push_back(oci::target_of(oci::certificate{name}));
  return targets;
}

} // namespace

std::optional<failure> first_failure(const std::vector<std::string>& targets,
                                     const failures& known) {
  for (const auto& target : targets)
    if (auto why = failure_of(known.by_target, target))
      return why;
  return std::nullopt;
}

std::optional<failure> shared_failure(const placement& placed, const comparison& state,
                                      const failures& known) {
  auto failures = known.by_target;
  for (const auto& [name, group] : placed.sets)
    for (const auto& target : targets_of(name, state))
      failures.erase(target);
  for (const auto& target : targets_of_hosts(state))
    failures.erase(target);
  return known.overall || failures.empty() ? known.overall : failures.begin()->second;
}

std::optional<failure> own_failure(const placed_route& route, const comparison& state,
                                   const failures& known) {
  for (const auto& [name, group] : route.sets)
    if (auto why = first_failure(targets_of(name, state), known))
      return why;
  return failure_of(known.by_route, route.tag);
}

} // namespace troupe::rules
