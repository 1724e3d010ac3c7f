#pragma once

#include "actors/rules/core/regex/syntax.hpp"

#include <string_view>

namespace troupe::rules::regex {

/// Reads PCRE2's syntax, for bytes. What it does not implement it refuses by name.
expression parse(std::string_view pattern);

} // namespace troupe::rules::regex
