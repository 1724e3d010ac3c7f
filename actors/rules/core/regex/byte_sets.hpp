#pragma once

// The sets of bytes that a pattern can name. Only ASCII has letters, digits and case.

#include <bitset>
#include <optional>
#include <string_view>

namespace troupe::rules::regex {

using byte_set = std::bitset<256>;

byte_set just(unsigned char byte);
byte_set between(unsigned char first, unsigned char last);
byte_set word_bytes();
byte_set in_either_case(byte_set bytes);

/// The set of `[:name:]`.
std::optional<byte_set> posix_class(std::string_view name);
/// The set of an escape such as `\d` or `\W`, by its letter.
std::optional<byte_set> shorthand_class(char letter);

} // namespace troupe::rules::regex
