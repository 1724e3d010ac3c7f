#pragma once

// What not even the fallback proxy can honour.

#include "messages/route/reason.hpp"
#include "messages/route/rule.hpp"

#include <optional>

namespace troupe::rules {

/// `match` is normalized.
std::optional<reason> check_for_proxy(const route_match& match);
std::optional<reason> check_for_proxy(const route_rule& rule);

} // namespace troupe::rules
