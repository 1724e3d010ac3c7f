#pragma once

#include "messages/boards/report.hpp"
#include "messages/proxy/state.hpp"

namespace troupe {

/// What a load balancer needs every pod to have loaded. Its name is the load balancer's id.
struct proxy_demand : outcome_report {
  static constexpr kind type{"ProxyDemand"};

  copy_on_write<generations> wanted;
  /// The pods of each port for which the proxy has yet to find a healthy one.
  std::map<service_port, std::set<oci::backend>> unproven;

  bool operator==(const proxy_demand&) const = default;
};

} // namespace troupe
