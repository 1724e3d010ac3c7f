#pragma once

// What not even the fallback proxy can honour.

#include "actors/rules/core/regex.hpp"
#include "messages/route/reason.hpp"
#include "messages/route/rule.hpp"

#include <map>
#include <optional>

namespace troupe::rules {

/// By their text.
using compiled_patterns = std::map<std::string, compiled_pattern>;

/// `match` is normalized. A pattern that is not among the `known` is compiled, to check it.
std::optional<reason> check_for_proxy(const route_match& match,
                                      const compiled_patterns& known = {});
std::optional<reason> check_for_proxy(const route_rule& rule, const compiled_patterns& known = {});

} // namespace troupe::rules
