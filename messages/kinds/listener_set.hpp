#pragma once

#include "messages/kinds/listener.hpp"
#include "messages/kinds/parent_ref.hpp"

namespace troupe {

struct listener_set_status {
  std::vector<condition> conditions;
  std::vector<listener_status> listeners;

  bool operator==(const listener_set_status&) const = default;
};

struct listener_set : object {
  static constexpr kind type{"ListenerSet", gateway_api_version, "listenersets"};

  std::vector<std::string> index_keys() const override { return {under_gateway(gateway_key)}; }

  /// The parent's key, which is empty if the parent is not a Gateway.
  object_key gateway_key;
  std::vector<listener> listeners;
  listener_set_status status;

  static bool are_alike(const object& one, const object& other) {
    return are_equal_apart_from_version<listener_set, forget_route_counts>(one, other);
  }

  bool operator==(const listener_set&) const = default;
};

} // namespace troupe
