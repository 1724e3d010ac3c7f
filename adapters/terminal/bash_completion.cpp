// The script needs no package such as bash-completion.

#include "adapters/terminal/completion.hpp"
#include "messages/base/collections.hpp"

namespace troupe::terminal {
namespace {

constexpr std::string_view bash_script = R"(# Load with: source <(troupe completion bash)
_troupe() {{
  local command='' word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} offer=()
  ((COMP_CWORD > 1)) && command=${{COMP_WORDS[1]}}
  # Bash makes three words of --flag=value.
  if [[ $word == = ]]; then
    word='' before+='='
  elif [[ $before == = ]]; then
    before=${{COMP_WORDS[COMP_CWORD - 2]}}=
  fi

  case "$command $before $word" in
{}  esac

  COMPREPLY=()
  ((${{#offer[@]}} > 0)) || return 0
  [[ ${{offer[0]}} == -W ]] || compopt -o filenames 2>/dev/null
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$word")
}}
complete -F _troupe troupe
)";

std::string bash_words(const std::vector<std::string>& words) {
  return words.empty() ? "" : fmt::format("-W '{}'", join(words, " "));
}

/// The arguments with which `compgen` lists the values.
std::string bash_values(const argument_spec& argument) {
  if (argument.path == path_kind::none)
    return bash_words(argument.choices);
  return argument.path == path_kind::file ? "-f" : "-d";
}

std::string bash_case(const std::vector<std::string>& patterns, const std::string& offer) {
  return patterns.empty() ? "" : fmt::format("  {}) offer=({}) ;;\n", join(patterns, " | "), offer);
}

std::string bash_cases(const command_spec& command, std::string bare_words) {
  std::string cases;
  for (const auto& argument : command.arguments) {
    std::vector<std::string> patterns;
    for (const auto& flag : argument.flags) {
      if (argument.takes == argument_spec::arity::one_value)
        patterns.push_back(fmt::format("'{} {} '*", command.name, flag));
      if (argument.takes != argument_spec::arity::no_value && flag.starts_with("--"))
        patterns.push_back(fmt::format("'{} {}= '*", command.name, flag));
    }
    cases += bash_case(patterns, bash_values(argument));
    if (argument.flags.empty())
      bare_words = bash_values(argument);
  }
  return cases + bash_case({fmt::format("'{} '*' -'*", command.name)}, bash_words(command.flags()))
         + bash_case({fmt::format("'{} '*", command.name)}, bare_words);
}

} // namespace

std::string bash_completion(const command_tree& tree) {
  auto cases = bash_cases(tree.root, bash_words(tree.names()));
  for (const auto& command : tree.commands)
    cases += bash_cases(command, bash_words(command.flags()));
  return fmt::format(bash_script, cases);
}

} // namespace troupe::terminal
