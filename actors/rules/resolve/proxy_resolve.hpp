#pragma once

// resolve again, for a Gateway that has the fallback proxy, where far less is refused.

#include "actors/rules/resolve/resolve.hpp"

namespace troupe::rules {

/// `native` is what `resolve` gave. Its rules come back with what the proxy makes of each.
resolution resolve_for_proxy(const route& subject, const referents& found,
                             const backend_security& security, const resolution& native);

} // namespace troupe::rules
