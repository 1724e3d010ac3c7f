#pragma once

// The parts that every kind of route shares.

#include "adapters/manifests/common_schemas.hpp"

namespace troupe::manifests {

/// A whole route, whose spec has `parentRefs` and `members`.
schema route_with(std::vector<member> members);

/// A reference to a backend, with `more` members.
schema backend_reference(std::vector<member> more = {});

/// A rule's `backendRefs`, each with a weight and `more` members.
schema weighted_backends(std::vector<member> more = {});

schema header_name();

schema duration_text();

/// It is the one field of the experimental channel that Troupe implements.
schema session_persistence_schema();

/// A match's `headers` or `queryParams`.
schema value_matches(std::size_t longest_value);

/// Follows the list of rules. One with no `matches` is given `by_default` of them.
schema limit_matches(std::size_t by_default);

/// Follows the list of rules.
schema distinct_rule_names();

/// The `filters` of a rule or a backend.
schema http_filters();
schema grpc_filters();

} // namespace troupe::manifests
