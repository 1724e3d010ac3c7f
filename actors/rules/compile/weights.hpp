#pragma once

// OCI sends a rule's requests to one backend set, and weighs backends, not Services. So a weighted
// rule's Services are merged into one set, with their shares spread over their endpoints.

#include "messages/oci/configuration.hpp"

namespace troupe::rules {

struct weighted_service {
  int weight = 1;
  std::set<oci::backend> endpoints;
};

struct merged_set {
  std::set<oci::backend> backends;
  /// The percentage of requests that each Service gets.
  std::vector<double> shares;
};

/// The share of one with no endpoints goes to the rest. If a Service has more endpoints than its
/// share has room for at OCI's least weight, some of them are left out.
merged_set merge(const std::vector<weighted_service>& services);

} // namespace troupe::rules
