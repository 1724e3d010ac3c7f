#include "adapters/terminal/completion.hpp"
#include "messages/base/collections.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace troupe::terminal {
namespace {

constexpr std::string_view zsh_script = R"(#compdef troupe
# Load after compinit with: source <(troupe completion zsh)
# Or save it as _troupe in a folder of $fpath.
_troupe() {{
  if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    local -a subcommands=({}
    )
    _describe command subcommands
    return
  fi

  local command=''
  if ((CURRENT > 2)); then
    command=$words[2]
    shift words
    ((CURRENT--))
  fi
  case $command in
{}  esac
}}

if [[ $funcstack[1] == _troupe ]]; then
  _troupe "$@"
else
  compdef _troupe troupe
fi
)";

std::string zsh_quoted(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

/// Within a specification of `_arguments`.
std::string zsh_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view{"[]:\\$`"}.find(letter) != std::string_view::npos)
      escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string zsh_values(const argument_spec& argument) {
  if (argument.path != path_kind::none)
    return argument.path == path_kind::file ? ":file:_files" : ":folder:_files -/";
  return argument.choices.empty() ? ":value: " : ":value:(" + join(argument.choices, " ") + ")";
}

/// The star keeps a flag on offer once it is used, since some may be repeated.
std::string zsh_specification(const std::string& flag, const argument_spec& argument) {
  const auto summary = "[" + zsh_escaped(argument.summary) + "]";
  switch (argument.takes) {
  case argument_spec::arity::no_value:
    return flag + summary;
  case argument_spec::arity::optional_value:
    return flag + "=-" + summary + ":" + zsh_values(argument);
  case argument_spec::arity::one_value:
    break;
  }
  return "*" + flag + (flag.starts_with("--") ? "=" : "+") + summary + zsh_values(argument);
}

std::string zsh_case(const command_spec& command) {
  std::string specifications;
  for (const auto& argument : command.arguments) {
    if (argument.flags.empty())
      specifications += " \\\n      " + zsh_quoted(zsh_values(argument));
    for (const auto& flag : argument.flags)
      specifications += " \\\n      " + zsh_quoted(zsh_specification(flag, argument));
  }
  return fmt::format("  '{}')\n    _arguments{}\n    ;;\n", command.name, specifications);
}

} // namespace

std::string zsh_completion(const command_tree& tree) {
  std::string commands;
  auto cases = zsh_case(tree.root);
  for (const auto& command : tree.commands) {
    commands += "\n      " + zsh_quoted(command.name + ":" + command.summary);
    cases += zsh_case(command);
  }
  return fmt::format(zsh_script, commands, cases);
}

} // namespace troupe::terminal
