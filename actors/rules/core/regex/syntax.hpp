#pragma once

// A pattern as a tree. It says only which texts match, so it has no captures and no greed.

#include "actors/rules/core/regex/byte_sets.hpp"

#include <cstdint>
#include <stdexcept>
#include <vector>

namespace troupe::rules::regex {

/// Any stage throws this to refuse a pattern. `compile_pattern` makes a value of it.
struct refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// All that a pattern can ask about the text before a position.
enum class preceding : std::uint8_t { nothing, newline, word_byte, other_byte };
constexpr std::size_t kinds_of_preceding = 4;
using preceding_set = std::bitset<kinds_of_preceding>;

struct expression {
  enum class form : std::uint8_t { sequence, choice, one_byte, repeat, lookahead, after };
  static constexpr int unbounded = -1;

  form is = form::sequence;
  /// A repeat and a lookahead have one part.
  std::vector<expression> parts;
  byte_set bytes;
  int least = 0;
  int most = unbounded;
  bool is_negated = false;
  preceding_set allowed_before;
};

expression sequence_of(std::vector<expression> parts);
expression choice_of(std::vector<expression> parts);
expression one_byte_of(const byte_set& bytes);
expression repeated(expression part, int least, int most);
expression followed_by(expression part);
expression not_followed_by(expression part);

expression any_byte();
expression start_of_text();
expression end_of_text();
/// What `$` means without the flag `m`.
expression end_or_final_newline();
expression start_of_line();
expression end_of_line();
expression word_boundary();

} // namespace troupe::rules::regex
