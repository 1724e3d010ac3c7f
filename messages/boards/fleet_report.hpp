#pragma once

#include "messages/boards/service_report.hpp"

namespace troupe {

/// The names of the ports of the proxy's Service.
inline const std::string proxy_traffic_port = "https";
inline const std::string proxy_status_port = "status";

/// The proxy's pods, and whom OCI is to trust for them. It has the name of their Service.
struct fleet_report : object {
  static constexpr kind type{"FleetReport"};

  boxed<service_report> endpoints;
  int traffic_port = 0;
  /// Where to ask each pod what it has loaded.
  std::set<oci::backend> status_addresses;
  /// The proxy's authority in PEM, or empty until a certificate has been issued.
  std::string authority;
  /// Some pod may yet present a certificate of an earlier authority.
  bool is_changing_certificate = false;
  /// Some pod is not terminating, so those that are will not be needed for long.
  bool has_successor = false;

  bool operator==(const fleet_report&) const = default;
};

} // namespace troupe
