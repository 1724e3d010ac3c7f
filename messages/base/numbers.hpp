#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace troupe {

/// The number, if the whole text is one and `Number` can hold it.
template <class Number>
std::optional<Number> parse_number(std::string_view text, auto... base) {
  Number number{};
  const auto parsed = std::from_chars(text.begin(), text.end(), number, base...);
  return parsed == std::from_chars_result{text.end(), {}} ? std::optional{number} : std::nullopt;
}

} // namespace troupe
