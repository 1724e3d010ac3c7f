#pragma once

// The rules by which HAProxy looks a request up in the maps that shortcuts.hpp describes.

#include <string>

namespace troupe::haproxy {

inline const std::string shortcuts_map = "shortcuts.map";
inline const std::string shortcut_prefixes_map = "shortcut_prefixes.map";

/// Takes a shortcut, or else leaves the request as it was. The rules before it set txn.host,
/// txn.path, txn.id, req.mark and req.forwarded_for.
std::string shortcut_rules();

} // namespace troupe::haproxy
