#pragma once

#include "messages/base/object.hpp"

namespace troupe {

struct cluster_node : object {
  static constexpr kind type{.name = "Node",
                             .api_version = "v1",
                             .plural = "nodes",
                             .namespaced = false,
                             .built_in = true};

  /// The node's internal IPv4 address, if it has one.
  std::string address;
  bool is_ready = false;
  /// The node's label says to keep load balancers' traffic away.
  bool is_excluded = false;

  /// A kubelet's heartbeat changes nothing that is read.
  static bool are_alike(const object& one, const object& other) {
    return are_equal_apart_from_version<cluster_node>(one, other);
  }

  bool operator==(const cluster_node&) const = default;
};

} // namespace troupe
