#pragma once

// Paths are matched and passed on as sent, but a backend may read one otherwise. This is the most
// lenient reading, by which the proxy refuses a request. adapters/haproxy/path_reading.hpp makes
// the same in HAProxy's terms.

#include <string>

namespace troupe::rules {

/// The path with its escapes decoded, its backslashes taken for slashes, its slashes merged, and
/// whatever follows `;` or `#` in a segment left out.
std::string simplified_path(const std::string& path);

struct path_reading {
  /// The simplified path without its dot segments.
  std::string resolved;
  /// A backend may then add a slash.
  bool ends_with_dot_segment = false;
  bool has_parent_segment = false;
  /// Backends disagree on where it leads, or it leads above the root.
  bool is_unsafe = false;
};

path_reading read_path(const std::string& path);

/// Whether the path is spelt in a way that a backend may read otherwise.
bool has_odd_spelling(const std::string& path);

/// A pattern may match only because of one, which a backend then drops.
bool has_parameter(const std::string& path);

/// Whether `..` may take the path out of its first `prefix_size` bytes.
bool leaves_prefix(const std::string& path, std::size_t prefix_size);

} // namespace troupe::rules
