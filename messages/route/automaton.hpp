#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace troupe {

/// A regular expression as a deterministic finite automaton. It takes one step for each byte of a
/// text, whatever the pattern, and needs no memory but its state.
struct automaton {
  using state = std::uint16_t;

  /// No byte leads out of these two, so the rest of the text need not be read.
  static constexpr state rejected = 0;
  static constexpr state accepted = 1;

  /// Bytes that the pattern does not tell apart share a class.
  std::array<std::uint8_t, 256> class_of{};
  std::size_t class_count = 1;
  state start = rejected;
  /// The next state is at `state * class_count + class`.
  std::vector<state> transitions;
  /// By state: whether a text that ends there matches.
  std::vector<bool> is_final;

  bool operator==(const automaton&) const = default;
};

} // namespace troupe
