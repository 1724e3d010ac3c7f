#pragma once

#include "messages/base/object.hpp"

namespace troupe {

struct service : object {
  static constexpr kind type{
      .name = "Service", .api_version = "v1", .plural = "services", .built_in = true};

  struct port {
    std::string name;
    int number = 0;
    std::string protocol = "TCP";
    std::string app_protocol;
    /// The node port, or 0 if there is none.
    int node_port = 0;

    bool operator==(const port&) const = default;
  };

  /// Empty unless its type is ExternalName.
  std::string external_name;
  std::vector<port> ports;
  /// The Service's externalTrafficPolicy is Local.
  bool keeps_traffic_on_node = false;
  bool publishes_unready_pods = false;
  /// The Service's labels say that it is the fallback proxy's.
  bool is_fallback = false;

  /// An annotation changes nothing that is read.
  static bool are_alike(const object& one, const object& other) {
    return are_equal_apart_from_version<service>(one, other);
  }

  bool operator==(const service&) const = default;
};

} // namespace troupe
