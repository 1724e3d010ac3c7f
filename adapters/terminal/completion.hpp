#pragma once

#include "adapters/terminal/command_tree.hpp"

#include <map>

namespace troupe::terminal {

std::string bash_completion(const command_tree& tree);
std::string fish_completion(const command_tree& tree);
std::string zsh_completion(const command_tree& tree);

/// What writes the script of `troupe completion`, by the shell's name.
inline const std::map<std::string, std::string (*)(const command_tree&)> completion_scripts{
    {"bash", bash_completion}, {"fish", fish_completion}, {"zsh", zsh_completion}};

} // namespace troupe::terminal
