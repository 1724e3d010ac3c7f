#pragma once

// A rule of a route, as its author wrote it. It says nothing of who can serve it.

#include "messages/kinds/object_ref.hpp"
#include "messages/route/filters.hpp"
#include "messages/route/match.hpp"
#include "messages/route/retry_policy.hpp"
#include "messages/route/session_persistence.hpp"

namespace troupe {

struct backend_ref {
  object_ref target;
  std::optional<int> port;
  int weight = 1;
  filter_list filters;
};

struct route_rule {
  /// A rule always has a match.
  std::vector<route_match> matches{route_match{}};
  std::vector<backend_ref> backends;
  filter_list filters;
  /// The bound on all of a request's attempts together, or 0 if the rule sets no timeout.
  std::int64_t timeout_ms = 0;
  /// The timeout bounds the whole response. That of `0s` bounds only silence.
  bool has_deadline = false;
  /// The fields that are set and that Troupe does not know, as from a newer CRD.
  std::vector<std::string> unknown_fields;
  std::string name;
  boxed<retry_policy> retry;
  boxed<session_persistence> session;
};

} // namespace troupe
