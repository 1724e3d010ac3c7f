#pragma once

// Objects that only hold others: `List`, and typed lists such as `HTTPRouteList`.

#include "adapters/manifests/schema.hpp"

namespace troupe::manifests {

/// Throws `bad_input` for an object that has a list's items and not a list's kind.
bool is_list(const field& object);

/// Each item has a type, though the API server leaves it out in a typed list.
std::vector<entry> items_of(const field& list);

} // namespace troupe::manifests
