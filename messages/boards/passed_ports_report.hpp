#pragma once

#include "messages/proxy/passed_port.hpp"

namespace troupe {

/// The ports that the stored grants have the proxy end. It has the name of the proxy's Service.
struct passed_ports_report : object {
  static constexpr kind type{"PassedPortsReport"};

  std::map<std::string, passed_ports> by_load_balancer;
  /// Only the leader knows these. OCI needs one if it takes back a port whose Secret has gone.
  keyring keys;

  bool operator==(const passed_ports_report&) const = default;
};

} // namespace troupe
