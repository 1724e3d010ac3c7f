#pragma once

// resolve: what a route's rules mean, given the Services and grants that they name.

#include "actors/rules/conditions.hpp"
#include "messages/core_api.hpp"
#include "messages/reports.hpp"

namespace troupe::rules {

/// The objects that a route's backendRefs lead to.
struct referents {
  /// A Service that does not exist is absent, or null.
  std::map<object_key, shared<service>> services;
  std::vector<shared<reference_grant>> grants;
};

struct resolution {
  /// One for each rule of the route.
  std::vector<resolved_rule> rules;
  /// For each rule that Troupe cannot honour, the field at fault.
  std::vector<std::string> unsupported;
  /// The first backendRef that leads nowhere.
  std::optional<rejection> broken_reference;
  /// Some rule that should be served fails closed because of its backend.
  bool has_failing_backend = false;

  bool is_wholly_unsupported() const {
    return !rules.empty() && unsupported.size() == rules.size();
  }
};

bool is_service(const object_ref& target);

resolution resolve(const route& subject, const referents& found);

/// The ready endpoints behind each port of a Service.
std::map<int, std::set<oci::backend>>
ready_endpoints(const service& subject, const std::vector<shared<endpoint_slice>>& slices);

} // namespace troupe::rules
