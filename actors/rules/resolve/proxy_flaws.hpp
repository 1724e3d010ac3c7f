#pragma once

// What not even the fallback proxy can honour. Each flaw names the field, and says why.

#include "messages/route/rule.hpp"

namespace troupe::rules {

using flaw = std::optional<std::string>;

/// `match` is normalized.
flaw flaw_in(const route_match& match);

flaw flaw_in(const route_rule& rule);

} // namespace troupe::rules
