#pragma once

// How routes and policies name what they attach to, and how they are found by it.

#include "messages/kinds/object_ref.hpp"

#include <optional>

namespace troupe {

inline std::string under_gateway(const object_key& gateway_key) {
  return index_key("gateway", to_string(gateway_key));
}

inline std::string under_listener_set(const object_key& set_key) {
  return index_key("listener-set", to_string(set_key));
}

struct parent_ref {
  group_kind type{gateway_group, "Gateway"};
  /// As written, so empty stands for the route's own namespace.
  object_key key;
  symbol section_name;
  std::optional<int> port;

  bool is_gateway() const { return type.group == gateway_group && type.kind == "Gateway"; }
  bool is_listener_set() const { return type.group == gateway_group && type.kind == "ListenerSet"; }
  object_key resolved_from(const symbol& route_ns) const {
    return {key.ns.empty() ? route_ns : key.ns, key.name};
  }

  bool operator==(const parent_ref&) const = default;
};

/// An entry of a route's `status.parents`, or of a policy's `status.ancestors`.
struct parent_status {
  parent_ref parent;
  symbol controller_name;
  std::vector<condition> conditions;
  /// The entry as it was read, if it has fields unknown to Troupe. Another controller's is written
  /// back from this, so that they survive.
  symbol verbatim;
};

inline std::vector<std::string> parent_index_keys(const std::vector<parent_ref>& parents,
                                                  const symbol& route_ns) {
  std::vector<std::string> lookups;
  for (const auto& parent : parents) {
    if (parent.is_gateway())
      lookups.push_back(under_gateway(parent.resolved_from(route_ns)));
    else if (parent.is_listener_set())
      lookups.push_back(under_listener_set(parent.resolved_from(route_ns)));
  }
  return lookups;
}

inline std::string concerning_service(const object_key& service_key) {
  return index_key("service", to_string(service_key));
}

} // namespace troupe
