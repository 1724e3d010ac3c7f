#pragma once

// status: what a route is told.

#include "actors/rules/core/conditions.hpp"
#include "actors/rules/core/parent_entries.hpp"
#include "actors/rules/resolve/lowered_route.hpp"
#include "messages/boards/route_outcome.hpp"
#include "messages/kinds/gateway.hpp"
#include "messages/kinds/listener_set.hpp"

namespace troupe::rules {

inline const std::string turned_away_reason = "PortCarriesOtherKind";

/// One parentRef that names a Gateway of ours, or a ListenerSet of one.
struct parent_findings {
  parent_ref ref;
  shared<gateway> parent;
  /// The load-balancer actor's answer to the route's present report, or null until it has given
  /// one.
  shared<route_outcome> outcome;
  shared<listener_set> set;
  bool is_set_allowed = true;
  std::string controller_name;
  bool has_fallback = false;
};

struct route_findings {
  lowered_route on_oci;
  copy_on_write<string_map> namespace_labels;
  std::vector<parent_findings> parents;
  /// For the parents that have the fallback proxy.
  lowered_route with_proxy;
};

/// The route's `status.parents`, with other controllers' entries as they were.
std::vector<parent_status> status_of(const route& subject, const route_findings& found,
                                     const entry_filter& is_ours, const observation& seen);

} // namespace troupe::rules
