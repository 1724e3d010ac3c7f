#pragma once

// From the paths that were given to UTF-8 text.

#include "messages/base/result.hpp"

#include <functional>
#include <vector>

namespace troupe::manifests {

struct sources {
  /// Files, folders, or `-` for stdin.
  std::vector<std::string> paths;
  bool is_recursive = false;
  std::string default_namespace = "default";
  /// Kinds that Troupe does not read, and that the user wants to hear nothing of.
  std::vector<std::string> skipped_kinds;
  /// Told before each file is read, with its place among all of them, from 1. May be unset.
  std::function<void(const std::string& path, std::size_t place, std::size_t count)> on_file;
};

/// Replaces each folder with its manifests, in order of name.
result<std::vector<std::string>> list_files(const sources& given);

struct input {
  /// What to call it in a message.
  std::string name;
  std::string text;
  /// The first line with bytes that are not UTF-8, or 0. Like kubectl, Troupe reads them as U+FFFD.
  std::size_t garbled_line = 0;
};

/// `path` may be a pipe, or `-` for stdin.
result<input> load(const std::string& path);

} // namespace troupe::manifests
