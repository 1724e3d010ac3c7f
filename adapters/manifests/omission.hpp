#pragma once

#include <string>
#include <vector>

namespace troupe::manifests {

/// Something in the input that bears on routing, and that Troupe would not act on.
struct omission {
  /// One word for programs, such as `UnsupportedKind`.
  std::string reason;
  std::string message;
  /// Otherwise it is refused only if Troupe serves one of `targets`.
  bool is_refused = false;
  /// What it attaches to, each such as "HTTPRoute shop/cart".
  std::vector<std::string> targets;
  /// The object's kind and name, and its file and line.
  std::string object;
  std::string origin;
};

inline std::string to_string(const omission& left_out) {
  return left_out.origin + ": " + left_out.object + ": " + left_out.message;
}

} // namespace troupe::manifests
