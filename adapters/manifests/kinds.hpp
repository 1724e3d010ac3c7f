#pragma once

// Which objects are read. To add a kind, write its schema and give it a row in kinds.cpp, or in
// troupe_schemas.cpp if it is ours.

#include "adapters/manifests/schema.hpp"

namespace troupe::manifests {

struct known_kind {
  std::string_view group;
  std::string_view name;
  std::vector<std::string_view> versions;
  schema check;
  bool is_namespaced = true;
  /// Most objects of the kind have nothing to do with Troupe, so a slip in its type is let pass.
  bool is_incidental = false;
  /// What the kind is called inside Troupe, if another has its name.
  std::string_view alias;
};

using kind_table = std::vector<known_kind>;

inline constexpr std::string_view gateway_api = "gateway.networking.k8s.io";
inline constexpr std::string_view experimental_api = "gateway.networking.x-k8s.io";

/// The kinds that are always read.
const kind_table& known_kinds();

/// The API group in the object's `apiVersion`, which is empty for the core group.
std::string group_of(const field& object);

/// False for a group that another project has for its own kinds.
bool is_kubernetes_own(std::string_view group);

/// The object's kind, or null for an unrelated one. Throws `bad_input` for a type that can only be
/// a mistake.
const known_kind* identify(const field& object, const kind_table& kinds);

// The Gateway API's follow the standard channel of v1.6.
schema gateway_class_schema();
schema gateway_schema();
schema reference_grant_schema();
schema listener_set_schema();
schema http_route_schema();
schema grpc_route_schema();
/// For TCPRoute and UDPRoute.
schema stream_route_schema();
schema tls_route_schema();
schema backend_tls_policy_schema();

inline constexpr std::string_view troupe_api = "oke-gateway-api.jenyay.io";
std::vector<known_kind> troupe_kinds();

schema config_map_schema();
schema namespace_schema();
schema node_schema();
schema service_schema();
schema endpoint_slice_schema();

} // namespace troupe::manifests
