#pragma once

// Reads the items of a pattern that match one byte: escapes, and classes in brackets.

#include "actors/rules/core/regex/byte_sets.hpp"
#include "actors/rules/core/regex/scanner.hpp"

namespace troupe::rules::regex {

/// `source` is just past the backslash.
byte_set read_escape(scanner& source);

/// `source` is just past the opening bracket.
byte_set read_class(scanner& source, bool ignores_case);

} // namespace troupe::rules::regex
