#pragma once

#include "messages/boards/report.hpp"
#include "messages/kinds/backend_policy.hpp"

namespace troupe {

/// For backends that are not Pods, and so do not come and go with a rollout.
inline constexpr duration no_stop = duration::max();

/// A Service's endpoints, and how OCI is to treat them.
struct service_report : object {
  static constexpr kind type{"ServiceReport"};

  /// The endpoints to send to, by the Service's port. A port whose endpoints are not known has no
  /// entry.
  std::map<port_key, std::set<oci::backend>> ready;
  /// The endpoints that are terminating, and are to get nothing new.
  std::map<port_key, std::set<oci::backend>> leaving;
  /// The address of each Pod that waits for its readiness gate, by the Pod's UID.
  string_map gated_pods;
  /// Some gated Pod has yet to pass its gate, even if its containers are not ready.
  bool has_starting_pods = false;
  /// For the ports that have a BackendPolicy.
  std::map<port_key, backend_tuning> tuning;
  std::map<port_key, int> node_ports;
  /// The nodes that answer on those, if not all do.
  std::optional<std::set<std::string>> serving_nodes;
  /// The least time that any backend goes on serving once it is told to stop, or 0 if a Pod lacks
  /// the gate. A port with no backend to judge by has no entry.
  std::map<port_key, duration> stop_delays;
  /// For the ports whose BackendPolicy has one.
  std::map<port_key, placement_mode> placements;
  bool publishes_unready_pods = false;
  /// By address, for the endpoints above that are Pods.
  string_map pod_names;
  /// A Service of type ExternalName has no endpoints. Only the proxy looks up its addresses.
  std::string external_name;
  std::set<std::string> external_addresses;
  report_time made;

  bool operator==(const service_report&) const = default;
};

} // namespace troupe
