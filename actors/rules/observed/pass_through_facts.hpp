#pragma once

// How far OCI and the fallback proxy have come with passing ports through.

#include "actors/rules/observed/oci_listeners.hpp"
#include "actors/rules/observed/supply.hpp"

namespace troupe::rules {

struct pass_through_facts {
  passed_ports granted;
  /// Those of the granted certificates, as far as they are known.
  keyring keys;
  /// The ports that OCI passes through now, each with the port that it sends to, or else 0.
  std::map<int, int> active;
  /// The ports that every pod of the proxy serves as they are granted.
  std::set<int> loaded;
  /// The granted ports that could be passed through now with no request failing.
  std::set<int> ready;
  bool uses_nodes = false;

  bool operator==(const pass_through_facts&) const = default;
};

/// Only the `active` ports of the facts.
std::map<int, int> passed_ports_in(const oci::configuration& observed, const names& naming);

pass_through_facts pass_through_facts_in(const oci::configuration& observed,
                                         const backend_supply& supply, const names& naming);

/// Puts the listeners that the proxy stands in for in place of OCI's TCP ones, so that what has
/// been serving is known wherever it is served.
void show_as_ended_by_oci(oci_listener_map& oci_listeners, const pass_through_facts& facts);

} // namespace troupe::rules
