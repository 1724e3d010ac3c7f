#pragma once

// A pattern as a nondeterministic automaton, by Thompson's construction.

#include "actors/rules/core/regex/effort.hpp"
#include "actors/rules/core/regex/syntax.hpp"

namespace troupe::rules::regex {

struct nfa {
  using position = std::uint16_t;

  struct node {
    /// Once at `matched`, any further text matches too.
    enum class form : std::uint8_t { matched, one_byte, fork, lookahead, after };

    form is = form::matched;
    position next = 0;
    /// A fork's second way, or the start of what a lookahead looks for.
    position other = 0;
    bool is_negated = false;
    preceding_set allowed_before;
    byte_set bytes;
  };

  /// The first is the `matched` of the whole pattern.
  std::vector<node> nodes;
  position start = 0;
};

/// The result matches each text that starts with a match of `whole`.
nfa nfa_of(const expression& whole, effort& work);

} // namespace troupe::rules::regex
