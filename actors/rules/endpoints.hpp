#pragma once

// Where OCI is to send a Service's requests: to its pods, or to its port on the nodes.

#include "actors/rules/fallback_stage.hpp"

namespace troupe::rules {

using slice_list = std::vector<shared<endpoint_slice>>;
using pods_by_name = std::map<std::string, shared<pod>>;

/// `pods` are the gated ones among those that the slices list.
service_report report_on(const service& subject, const slice_list& slices,
                         const pods_by_name& pods = {},
                         const std::vector<shared<backend_policy>>& policies = {});

/// By the node's name.
using node_addresses = string_map;

node_addresses usable_nodes(const std::vector<shared<cluster_node>>& nodes);

using service_reports = std::map<object_key, shared<service_report>>;

/// Where backends come from.
struct backend_supply {
  service_reports services;
  /// Set if requests go through the nodes.
  std::optional<node_addresses> nodes;
  /// Unset if no fallback proxy is installed.
  std::optional<proxy_supply> proxy;
  /// What OCI's checks say of each set. Null where nothing is checked, and all is taken to be
  /// healthy.
  shared<oci::by_name<check_results>> checks;
  /// How long a write to the load balancer usually takes. 0 if none has been seen.
  duration write_time{};
};

struct destinations {
  std::set<oci::backend> backends;
  /// Says why, if there are none.
  std::string why_none;
  std::set<oci::backend> leaving;
};

/// Each gives nothing if they are not known. The first never goes through the nodes.
std::optional<destinations> pods_of(const service_port& target, const backend_supply& supply);
std::optional<destinations> destinations_of(const service_port& target,
                                            const backend_supply& supply);

/// As in `service_report`. It is `no_stop` where no Pod is known, or requests go through the nodes.
duration stop_delay_of(const service_port& target, const backend_supply& supply);

} // namespace troupe::rules
