#pragma once

// How a backend may read a path, in HAProxy's terms. It is the reading of
// actors/rules/core/path_reading.hpp.

#include "adapters/haproxy/steps.hpp"
#include "messages/route/match.hpp"

namespace troupe::haproxy {

/// Holds if the path is spelt in a way that a backend may read otherwise.
std::string has_odd_spelling();

/// For a request with `req.is_odd`, these rules leave the resolved path in `req.resolved`, and the
/// path as sent in `req.literal` unless it has `..`. They set `txn.bypasses` if it is unsafe.
std::string path_reading_rules();

/// Holds if a backend may add a slash to `req.resolved`.
std::string ends_with_dot_segment();

/// Refuses a request with `txn.bypasses`, or one with a parameter that a pattern has matched.
steps refuse_bypass(match_type path_type);

/// Refuses a request whose `..` may take it out of its first `prefix_size` bytes.
steps refuse_leaving_prefix(std::size_t prefix_size);

} // namespace troupe::haproxy
