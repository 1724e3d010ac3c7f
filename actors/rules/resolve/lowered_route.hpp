#pragma once

#include "messages/base/rejection.hpp"
#include "messages/route/lowered_rule.hpp"

namespace troupe::rules {

/// A route's rules in the form that OCI or the proxy serves, and what that leaves undone.
struct lowered_route {
  std::vector<lowered_rule> rules;
  /// For each rule that cannot be honoured, the field at fault.
  std::vector<reason> unsupported;
  /// Some match of such a rule is beyond the proxy too, and so takes no request.
  bool has_untested_match = false;
  /// The first backendRef that leads nowhere.
  std::optional<rejection> broken_reference;
  /// What comes of the traffic for a backend that cannot get it.
  std::optional<reason> lost_traffic;

  bool is_wholly_unsupported() const {
    return !rules.empty() && unsupported.size() == rules.size();
  }

  void note_broken(const std::optional<rejection>& why) {
    if (!broken_reference)
      broken_reference = why;
  }
};

} // namespace troupe::rules
