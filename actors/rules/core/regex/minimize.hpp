#pragma once

#include "messages/route/automaton.hpp"

namespace troupe::rules::regex {

/// The automaton with the fewest states and classes that matches the same texts. So each state
/// from which nothing matches becomes `rejected`, and each from which everything does `accepted`.
automaton minimize(const automaton& draft);

} // namespace troupe::rules::regex
