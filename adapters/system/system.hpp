#pragma once

// Files, the environment and other programs.

#include "messages/base/result.hpp"
#include "messages/base/time.hpp"

#include <filesystem>
#include <functional>
#include <map>
#include <vector>

namespace troupe {

/// Looks a variable up. One that is unset reads as empty.
using environment = std::function<std::string(const std::string& name)>;

std::string process_environment(const std::string& name);
std::vector<std::string> process_variable_names();

result<std::string> read_file(const std::filesystem::path& path);
/// Reads a file, less any byte-order mark.
result<std::string> read_text(const std::filesystem::path& path);

std::string trimmed(std::string_view text);

/// The pieces between any of `separators`, trimmed, less those that are empty.
std::vector<std::string> split(const std::string& text, const char* separators);

struct command {
  /// The program, found on PATH, and its arguments. No shell is involved.
  std::vector<std::string> words;
  /// Added to this process's own.
  std::map<std::string, std::string> variables;
};

/// Returns what the program prints, and blocks until then. Its stderr is ours.
result<std::string> run_program(const command& program, duration timeout);

} // namespace troupe
