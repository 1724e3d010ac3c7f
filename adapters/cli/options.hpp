#pragma once

// Between CLI11's options and the command tree. An option's type name, which --help shows, also
// says what its value is: `a|b` for choices, FILE or PATH for a file, and DIR for a folder.

#include "adapters/system/spelling.hpp"
#include "adapters/system/system.hpp"
#include "adapters/terminal/command_tree.hpp"
#include "messages/base/collections.hpp"

#include <CLI/App.hpp>
#include <boost/algorithm/string/case_conv.hpp>

namespace troupe::cli {

/// For an option whose value is checked elsewhere.
inline CLI::Option* offer_choices(CLI::Option* option, const std::vector<std::string>& choices) {
  return option->type_name(join(choices, "|"));
}

/// The choices are in lower case, and may be typed in any.
inline CLI::Option* demand_choices(CLI::Option* option, const std::vector<std::string>& choices) {
  const auto check = [choices](std::string& typed) -> std::string {
    const auto names = views_of(choices);
    if (!contains(choices, boost::to_lower_copy(typed)))
      return fmt::format("must be {}, not \"{}\"{}", alternatives(names), typed,
                         did_you_mean(likely_name(typed, names)));
    boost::to_lower(typed);
    return "";
  };
  return offer_choices(option, choices)->transform(CLI::Validator{check, ""});
}

inline std::string first_sentence(const std::string& text) {
  return text.substr(0, std::min(text.find(". "), text.size() - (text.ends_with('.') ? 1 : 0)));
}

inline terminal::argument_spec describe(const CLI::Option& option) {
  using enum terminal::argument_spec::arity;
  terminal::argument_spec spec{.summary = first_sentence(option.get_description())};
  for (const auto& name : option.get_snames())
    spec.flags.push_back("-" + name);
  for (const auto& name : option.get_lnames())
    spec.flags.push_back("--" + name);
  if (option.get_expected_max() > 0)
    spec.takes = option.get_expected_min() == 0 ? optional_value : one_value;

  const auto type = option.get_type_name();
  if (type.find('|') != std::string::npos)
    spec.choices = split(type, "|");
  else if (type == "FILE" || type == "PATH")
    spec.path = terminal::path_kind::file;
  else if (type == "DIR")
    spec.path = terminal::path_kind::folder;
  return spec;
}

inline terminal::command_spec describe(const CLI::App& command, std::string name) {
  terminal::command_spec spec{std::move(name), first_sentence(command.get_description())};
  for (const auto* option : command.get_options())
    spec.arguments.push_back(describe(*option));
  return spec;
}

inline terminal::command_tree tree_of(const CLI::App& troupe) {
  terminal::command_tree tree{describe(troupe, "")};
  for (const auto* command : troupe.get_subcommands({}))
    tree.commands.push_back(describe(*command, command->get_name()));
  return tree;
}

} // namespace troupe::cli
