#pragma once

// A rule that is closed, or that redirects, keeps its paths from the backends of the rules below
// it. Another spelling of such a path, such as `/app//admin`, misses that rule, and yet means the
// same to a backend. OCI cannot tell, so the proxy serves each rule that leads to those backends,
// and refuses such a request.

#include "actors/rules/table/rank.hpp"

namespace troupe::rules {

/// Sets `is_protected` and `could_bypass` in a table that is ranked for the proxy.
void mark_bypasses(route_table& table);

/// The match, for a path that `read_path` has resolved.
route_match for_resolved_paths(route_match match);

} // namespace troupe::rules
