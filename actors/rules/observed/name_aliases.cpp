#include "actors/rules/observed/name_aliases.hpp"

#include <utility>

namespace troupe::rules {
namespace {

void rename(std::string& name, const string_map& new_names) {
  if (const auto found = new_names.find(name); found != new_names.end())
    name = found->second;
}

string_map reversed(const string_map& names) {
  string_map back;
  for (const auto& [from, to] : names)
    back[to] = from;
  return back;
}

/// Renames a part, and all that it refers to.
struct renamer {
  const name_aliases& names;

  void operator()(oci::listener& listener) const {
    rename(listener.name, names.listeners);
    rename(listener.routing_policy, names.policies);
    rename(listener.default_backend_set, names.backend_sets);
    (*this)(listener.tls);
  }

  void operator()(oci::routing_policy& policy) const {
    const bool is_aliased = names.policies.contains(policy.name);
    rename(policy.name, names.policies);
    for (auto& rule : policy.rules) {
      rename(rule.backend_set, names.backend_sets);
      if (is_aliased)
        rename(rule.name, names.rules);
    }
  }

  void operator()(oci::backend_set& set) const {
    rename(set.name, names.backend_sets);
    (*this)(set.tls);
  }

  void operator()(oci::certificate& bundle) const { rename(bundle.name, names.certificates); }

  void operator()(std::optional<oci::tls_settings>& tls) const {
    if (tls)
      rename(tls->certificate_name, names.certificates);
  }

  /// No other kind of part is ever inherited.
  void operator()(auto& /*part*/) const {}

  template <class Child>
  void all(oci::by_name<Child>& children) const {
    for (auto& [name, child] : std::exchange(children, {})) {
      (*this)(child);
      children[child.name] = std::move(child);
    }
  }
};

} // namespace

oci::configuration with_our_names(oci::configuration stored, const name_aliases& aliases) {
  const renamer to_ours{aliases};
  to_ours.all(stored.listeners);
  to_ours.all(stored.policies);
  to_ours.all(stored.backend_sets);
  to_ours.all(stored.certificates);
  return stored;
}

oci::write with_stored_names(oci::write change, const name_aliases& aliases) {
  // Rules can be renamed, so they get Troupe's names for good.
  const name_aliases back{reversed(aliases.listeners), reversed(aliases.policies),
                          reversed(aliases.backend_sets), reversed(aliases.certificates)};
  std::visit(renamer{back}, change.part);
  return change;
}

} // namespace troupe::rules
