#pragma once

// Each takes UTF-8, returns its documents, and throws `bad_input`. No message quotes the text,
// since it may be a Secret's.

#include "adapters/yaml/tree.hpp"

namespace troupe::yaml {

/// What becomes of an unquoted scalar that is not null.
enum class scalars : std::uint8_t {
  /// A scalar may be a boolean or a number, as it is for kubectl.
  typed,
  /// A scalar stays text, for a reader that knows each field's type.
  as_written,
};

std::vector<entry> parse_yaml(std::string_view text, scalars reading = scalars::typed);

/// Any number of values, one after another.
std::vector<entry> parse_json(std::string_view text);

/// What kubectl takes an unquoted YAML scalar for: YAML 1.1, less times and base 60.
node resolve_scalar(std::string text, std::size_t line);
bool spells_null(std::string_view text);

} // namespace troupe::yaml
