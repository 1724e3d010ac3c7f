#pragma once

// resolve: what a route's rules mean, given the Services, grants and policies that bear on them.

#include "actors/rules/resolve/backend_refs.hpp"
#include "messages/route/lowered_rule.hpp"

namespace troupe::rules {

struct resolution {
  /// One for each rule of the route.
  std::vector<resolved_rule> rules;
  /// For each rule that Troupe cannot honour, the field at fault.
  std::vector<std::string> unsupported;
  /// The first backendRef that leads nowhere.
  std::optional<rejection> broken_reference;
  /// What comes of a backend that should get requests, and cannot. Empty if all can.
  std::string backend_trouble;

  bool is_wholly_unsupported() const {
    return !rules.empty() && unsupported.size() == rules.size();
  }
};

std::vector<reference> references_of(const route& subject);

resolution resolve(const route& subject, const referents& found,
                   const backend_security& security = {});

} // namespace troupe::rules
