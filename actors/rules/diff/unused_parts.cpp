#include "actors/rules/diff/unused_parts.hpp"

namespace troupe::rules {
namespace {

/// Children of any kind, by their type and name. It points into a configuration.
using child_set = std::set<std::pair<std::string_view, std::string_view>>;

template <class Child>
void add_all(child_set& children, const std::set<std::string>& names) {
  for (const auto& name : names)
    children.emplace(Child::traits.type, name);
}

/// The children that some other child refers to.
child_set children_in_use(const oci::configuration& config) {
  child_set used;
  for (const auto& [name, listener] : config.listeners) {
    used.emplace(oci::routing_policy::traits.type, listener.routing_policy);
    used.emplace(oci::backend_set::traits.type, listener.default_backend_set);
    add_all<oci::rule_set>(used, listener.rule_sets);
    add_all<oci::virtual_hostname>(used, listener.hostnames);
    if (listener.tls)
      used.emplace(oci::certificate::traits.type, listener.tls->certificate_name);
  }
  for (const auto& [name, policy] : config.policies)
    for (const auto& rule : policy.rules)
      used.emplace(oci::backend_set::traits.type, rule.backend_set);
  for (const auto& [name, set] : config.backend_sets)
    if (set.tls) {
      used.emplace(oci::certificate::traits.type, set.tls->certificate_name);
      add_all<oci::certificate>(used, set.tls->authority_ids);
    }
  return used;
}

} // namespace

std::vector<oci::write> removals(const comparison& state, const std::set<std::string>& spared) {
  auto kept = children_in_use(state.observed);
  add_all<oci::listener>(kept, spared);
  std::vector<oci::write> writes;
  oci::for_each_child_kind([&]<class Child>(oci::children_member<Child> children) {
    for (const auto& [name, child] : state.observed.*children)
      if (state.ours.may_change(name) && !(state.wanted.*children).contains(name)
          && !kept.contains({Child::traits.type, name}))
        writes.push_back({oci::write::verb::remove, child});
  });
  return writes;
}

} // namespace troupe::rules
