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
};

/// The object's kind, or null for an unrelated one. Throws `bad_input` for a type that can only be
/// a mistake.
const known_kind* identify(const field& object);

/// True for `List`, and for such as `HTTPRouteList` where the items are of a known kind.
bool is_list_kind(std::string_view name);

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
