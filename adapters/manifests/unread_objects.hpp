#pragma once

// Objects of kinds that Troupe does not read. Most have nothing to do with routing, and pass.

#include "adapters/manifests/omission.hpp"
#include "adapters/manifests/schema.hpp"

namespace troupe::manifests {

/// Says how an object in the namespace `ns` bears on routing, if it does. The caller names it.
std::optional<omission> examine_unread(const field& object, const std::string& ns);

} // namespace troupe::manifests
