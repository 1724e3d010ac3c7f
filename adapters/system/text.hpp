#pragma once

// Text from users and servers, who must not be able to forge a line or drive a terminal.

#include <string>
#include <string_view>

namespace troupe {

/// Spells out control characters, and those that reorder a line, as `\x1b` or `\u202e`.
std::string printable(std::string_view text);

/// Spells out the same characters in a JSON document on one line, which keeps its meaning.
std::string printable_json(std::string_view json);

} // namespace troupe
