#pragma once

#include "messages/route/match.hpp"

namespace troupe::rules {

/// The match as the Gateway API reads it: a prefix without its trailing slash, and only the first
/// of several tests of one header or query parameter. Patterns are reduced where OCI can test that.
route_match normalized(route_match match);

} // namespace troupe::rules
