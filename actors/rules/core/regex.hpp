#pragma once

// The regular expressions that do not come down to a plain test. Any tenant's pattern meets
// everyone's requests, so each becomes an automaton, which takes one step for each byte. A pattern
// means what it does to PCRE2, with the meaning that `reduce` gives anchors.

#include "messages/base/object.hpp"
#include "messages/route/automaton.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace troupe::rules {

/// An automaton's cells are its states times its classes.
constexpr std::size_t most_cells_per_pattern = 16'384;

struct compiled_pattern {
  /// Null if the pattern is refused.
  boxed<automaton> table;
  std::optional<std::string> why_refused;
  /// The work that it took, which is bounded and always the same for a pattern.
  std::size_t steps = 0;
};

compiled_pattern compile_pattern(const std::string& pattern);

bool accepts(const automaton& table, std::string_view text);

/// Why the pattern, as a user wrote it, is refused.
std::optional<std::string> check_pattern(const std::string& pattern);

/// Null if the pattern is refused.
boxed<automaton> automaton_of(const std::string& pattern);

/// A pattern that is refused matches nothing.
bool matches_pattern(const std::string& pattern, const std::string& text);

/// Text that everything that matches starts with. It may be empty.
std::string certain_prefix_of(const std::string& pattern);

} // namespace troupe::rules
