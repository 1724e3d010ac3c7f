#include "actors/rules/diff/leftovers.hpp"

namespace troupe::rules {
namespace {

/// The names that some part of a load balancer refers to.
struct uses {
  std::set<std::string> policies;
  std::set<std::string> backend_sets;
  std::set<std::string> rule_sets;
  std::set<std::string> hostnames;
  std::set<std::string> certificates;
};

uses uses_in(const oci::configuration& config) {
  uses used;
  for (const auto& [name, door] : config.listeners) {
    used.policies.insert(door.routing_policy);
    used.backend_sets.insert(door.default_backend_set);
    used.rule_sets.insert(door.rule_sets.begin(), door.rule_sets.end());
    used.hostnames.insert(door.hostnames.begin(), door.hostnames.end());
    if (door.tls)
      used.certificates.insert(door.tls->certificate_name);
  }
  for (const auto& [name, policy] : config.policies)
    for (const auto& rule : policy.rules)
      used.backend_sets.insert(rule.backend_set);
  for (const auto& [name, set] : config.backend_sets)
    if (set.tls)
      used.certificates.insert(set.tls->certificate_name);
  return used;
}

} // namespace

std::vector<oci::write> removals(const comparison& state, const std::set<std::string>& spared) {
  std::vector<oci::write> writes;
  const auto add = [&]<class Child>(oci::by_name<Child> oci::configuration::* children,
                                    const std::set<std::string>& kept) {
    for (const auto& [name, child] : state.observed.*children)
      if (state.ours.may_change(name) && !(state.wanted.*children).contains(name)
          && !kept.contains(name))
        writes.push_back({oci::write::verb::remove, child});
  };
  add(&oci::configuration::listeners, spared);
  const auto used = uses_in(state.observed);
  add(&oci::configuration::policies, used.policies);
  add(&oci::configuration::backend_sets, used.backend_sets);
  add(&oci::configuration::rule_sets, used.rule_sets);
  add(&oci::configuration::hostnames, used.hostnames);
  add(&oci::configuration::certificates, used.certificates);
  return writes;
}

} // namespace troupe::rules
