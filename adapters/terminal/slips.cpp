#include "adapters/terminal/slips.hpp"

#include "adapters/system/spelling.hpp"
#include "messages/base/collections.hpp"

#include <filesystem>

namespace troupe::terminal {
namespace {

std::string flag_in(const std::string& word) {
  return word.substr(0, word.find('='));
}

std::vector<std::string> commands_with(const command_tree& tree, const std::string& flag) {
  std::vector<std::string> owners;
  for (const auto& each : tree.commands)
    if (contains(each.flags(), flag))
      owners.push_back("`troupe " + each.name + "`");
  return owners;
}

/// The long flag that was meant, or nothing. Dashes would count as likeness, so they are left out.
std::string meant_flag(const command_spec& command, const std::string& word) {
  std::vector<std::string> names;
  for (const auto& flag : command.flags())
    if (flag.starts_with("--"))
      names.push_back(flag.substr(2));
  const auto typed = flag_in(word.substr(std::min(word.find_first_not_of('-'), word.size())));
  if (const auto meant = likely_name(typed, views_of(names)); !meant.empty())
    return "--" + std::string{meant};
  // Other tools put a word in front, as Helm does in --kube-context.
  const auto rest = typed.substr(typed.find('-') + 1);
  return contains(names, rest) ? "--" + rest : "";
}

/// A path that lacks its -f, or else a flag.
std::string meant_argument(const command_spec& command, const std::string& word) {
  std::error_code ignored;
  const bool lacks_flag = contains(command.flags(), "-f") && std::filesystem::exists(word, ignored);
  return lacks_flag ? "-f " + word : meant_flag(command, word);
}

} // namespace

std::string explain_unknown_command(const command_tree& tree, const std::string& word) {
  const auto names = tree.names();
  if (!word.starts_with('-')) {
    const auto advice = did_you_mean(likely_name(word, views_of(names)));
    return fmt::format("there is no command \"{}\"{}", word,
                       advice.empty() ? "; expected " + alternatives(views_of(names)) : advice);
  }
  const auto flag = flag_in(word);
  if (contains(tree.root.flags(), flag))
    return flag + " takes no value";
  if (const auto owners = commands_with(tree, flag); !owners.empty())
    return fmt::format("{} must come after a command: {}", flag, alternatives(views_of(owners)));
  const auto advice = did_you_mean(meant_flag(tree.root, word));
  return "there is no flag " + flag + (advice.empty() ? "; see `troupe --help`" : advice);
}

std::string explain_unknown_words(const command_tree& tree, const std::string& command,
                                  const std::vector<std::string>& words) {
  const auto is_flag = [](const std::string& word) {
    return word.starts_with('-') && word.find_first_not_of('-') != std::string::npos;
  };
  // An unknown flag's value is left over too, or has pushed another word out.
  const auto flag = std::ranges::find_if(words, is_flag);
  const auto word = flag == words.end() ? words.front() : flag_in(*flag);
  const auto* const spec = find_by(tree.commands, command, &command_spec::name);
  auto advice = did_you_mean(meant_argument(spec != nullptr ? *spec : tree.root, word));
  if (const auto owners = commands_with(tree, word); advice.empty() && !owners.empty())
    advice = "; it is for " + alternatives(views_of(owners));
  if (advice.empty())
    advice = fmt::format("; see `troupe {} --help`", command);
  return is_flag(word) ? fmt::format("{} has no flag {}{}", command, word, advice)
                       : fmt::format("{} does not take \"{}\"{}", command, word, advice);
}

} // namespace troupe::terminal
