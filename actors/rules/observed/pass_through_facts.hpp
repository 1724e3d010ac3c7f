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
  /// Those, and the ones on which OCI checks the proxy already.
  std::set<int> open;
  /// The granted ports that could be passed through now with no request failing.
  std::set<int> ready;
  /// The granted ports on which the proxy has pods, and OCI finds none of them healthy.
  std::set<int> unreachable;
  /// Of those, the ones that point to a missing network rule: every pod answers the controller,
  /// and fails OCI's checks.
  std::set<int> blocked;
  /// The ports whose streams OCI has no backend for, so that there is nothing to interrupt.
  std::set<int> idle;
  /// The granted ports for which OCI has a listener to check the proxy by.
  std::set<int> probed;
  bool uses_nodes = false;
  bool lacks_pods = false;

  bool is_down(int port) const { return lacks_pods || unreachable.contains(port); }

  bool operator==(const pass_through_facts&) const = default;
};

/// Only the `active` ports of the facts.
std::map<int, int> passed_ports_in(const oci::configuration& observed, const names& naming);

pass_through_facts pass_through_facts_in(const oci::configuration& observed,
                                         const backend_supply& supply, const names& naming);

/// Puts the listeners that the proxy stands in for in place of OCI's TCP ones, so that what has
/// been serving is known wherever it is served.
void show_as_ended_by_oci(oci_listener_map& oci_listeners, const pass_through_facts& facts,
                          const names& naming);

} // namespace troupe::rules
