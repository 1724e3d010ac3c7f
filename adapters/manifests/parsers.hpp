#pragma once

// Each takes UTF-8, returns its documents, and throws `bad_input`. No message quotes the text,
// since it may be a Secret's.

#include "adapters/manifests/tree.hpp"

namespace troupe::manifests {

std::vector<entry> parse_yaml(std::string_view text);

/// Any number of values, one after another.
std::vector<entry> parse_json(std::string_view text);

/// What kubectl takes an unquoted YAML scalar for: YAML 1.1, less times and base 60.
node resolve_scalar(std::string text, std::size_t line);

} // namespace troupe::manifests
