#pragma once

// Ingress controllers' annotations, which people carry over to routes and Gateways, where they do
// nothing.

#include "adapters/manifests/omission.hpp"
#include "adapters/manifests/schema.hpp"

namespace troupe::manifests {

/// One for each such annotation, refused if it restricts access. The caller names the object.
std::vector<omission> examine_annotations(const field& object);

} // namespace troupe::manifests
