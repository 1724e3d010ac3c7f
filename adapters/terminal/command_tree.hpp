#pragma once

// What `troupe` accepts, as plain data. Completion and the advice on a slip are derived from it.

#include "messages/base/collections.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace troupe::terminal {

enum class path_kind : std::uint8_t { none, file, folder };

/// A flag, or a word that stands by itself.
struct argument_spec {
  enum class arity : std::uint8_t { no_value, optional_value, one_value };

  /// With their dashes, such as `-o` and `--output`. Empty for a word that stands by itself.
  std::vector<std::string> flags;
  std::string summary;
  arity takes = arity::no_value;
  std::vector<std::string> choices;
  path_kind path = path_kind::none;
};

struct command_spec {
  /// Empty for `troupe` itself.
  std::string name;
  std::string summary;
  std::vector<argument_spec> arguments;

  std::vector<std::string> flags() const {
    std::vector<std::string> all;
    for (const auto& each : arguments)
      append(all, each.flags);
    return all;
  }
};

struct command_tree {
  command_spec root;
  std::vector<command_spec> commands;

  std::vector<std::string> names() const { return map_to_vector(commands, &command_spec::name); }
};

} // namespace troupe::terminal
