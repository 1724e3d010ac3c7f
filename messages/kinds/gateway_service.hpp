#pragma once

// What Troupe makes for a Gateway that has labels or annotations for its infrastructure: a headless
// Service whose name resolves to the Gateway's addresses.

#include "messages/kinds/endpoint_slice.hpp"
#include "messages/kinds/service.hpp"

namespace troupe {

/// Holds `metadata::made_from`.
inline const std::string made_from_annotation = "oke-gateway-api.jenyay.io/made-from";

/// A Service or an EndpointSlice, with the metadata that Troupe writes and has no need to read.
template <class Kind>
struct made_for_gateway : Kind {
  string_map labels;
  string_map annotations;
  /// Kubernetes deletes the object with this Gateway.
  metadata owner;
};

} // namespace troupe
