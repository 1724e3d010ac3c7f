#pragma once

#include "actors/rules/core/regex/nfa.hpp"
#include "messages/route/automaton.hpp"

namespace troupe::rules::regex {

/// The subset construction, extended to lookaheads. The result may have states that are
/// unreachable or alike.
automaton determinize(const nfa& source, effort& work);

} // namespace troupe::rules::regex
