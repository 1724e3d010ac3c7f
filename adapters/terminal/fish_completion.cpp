#include "adapters/terminal/completion.hpp"
#include "messages/base/collections.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace troupe::terminal {
namespace {

constexpr std::string_view fish_preamble = R"(# Load with: troupe completion fish | source
function __troupe_command_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end

complete -c troupe -e
complete -c troupe -f
)";

std::string fish_quoted(std::string text) {
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "'", "\\'");
  return "'" + text + "'";
}

std::string fish_values(const argument_spec& argument) {
  if (argument.takes == argument_spec::arity::no_value)
    return "";
  const std::string need =
      argument.takes == argument_spec::arity::one_value && !argument.flags.empty() ? " -r" : "";
  if (argument.path != path_kind::none)
    return need
           + (argument.path == path_kind::file ? " -F" : " -f -a '(__fish_complete_directories)'");
  return need + " -f -a " + fish_quoted(join(argument.choices, " "));
}

std::string fish_line(const std::string& command, const std::string& offer,
                      const std::string& summary) {
  return fmt::format("complete -c troupe -n '__troupe_command_is {}'{} -d {}\n", command, offer,
                     fish_quoted(summary));
}

std::string fish_lines(const command_spec& command) {
  std::string lines;
  for (const auto& argument : command.arguments) {
    std::string flags;
    for (const auto& flag : argument.flags)
      flags += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
    lines += fish_line(command.name, flags + fish_values(argument), argument.summary);
  }
  return lines;
}

} // namespace

std::string fish_completion(const command_tree& tree) {
  auto script = std::string{fish_preamble} + fish_lines(tree.root);
  for (const auto& command : tree.commands)
    script += fish_line("", " -a " + command.name, command.summary) + fish_lines(command);
  return script;
}

} // namespace troupe::terminal
