#pragma once

// What to say of a word that the command line does not take.

#include "adapters/terminal/command_tree.hpp"

namespace troupe::terminal {

/// For the first word, which is neither a command nor a flag of `troupe` itself.
std::string explain_unknown_command(const command_tree& tree, const std::string& word);

/// For the words that the command left over, of which there is at least one.
std::string explain_unknown_words(const command_tree& tree, const std::string& command,
                                  const std::vector<std::string>& words);

} // namespace troupe::terminal
