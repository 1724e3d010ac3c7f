#pragma once

// Who depends on whom. No actor keeps such a list: it follows from what each reads and publishes.

#include "actors/runtime/registry.hpp"

#include <set>

namespace troupe {

/// By the other actor's id: what passes between the two, such as "Gateway shop/web".
using links = std::map<std::string, std::set<std::string>>;

struct connections {
  /// What no actor stands for, or what does not exist, is listed under its watcher or board.
  links depends_on;
  links dependents;
};

connections connections_of(const registry& actors, const std::string& id);

} // namespace troupe
