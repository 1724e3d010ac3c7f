#pragma once

// status: what a listener is told, in a Gateway or a ListenerSet; and what a ListenerSet is.

#include "actors/rules/core/conditions.hpp"
#include "actors/rules/resolve/listeners.hpp"
#include "messages/boards/gateway_outcome.hpp"
#include "messages/kinds/routes.hpp"

namespace troupe::rules {

/// How far a Gateway's load balancer has come, as its listeners see it.
struct cloud_progress {
  /// The load-balancer actor's answer to the present intent, or null until it has given one.
  shared<gateway_outcome> outcome;
  /// An answer is on its way. After a restart nothing is known of OCI for a moment; what status
  /// says of this generation then stands, so that a restart writes nothing.
  bool is_awaited = false;
};

std::vector<listener_verdict> verdicts_on(const std::vector<checked_listener>& listeners,
                                          const cloud_progress& progress);

/// How many routes each listener has, by its name.
using route_counts = std::map<std::string, int>;

/// Counts, for each listener, the routes that it takes and whose status says Accepted.
route_counts count_attached(const object_key& gateway_key, const std::vector<listener>& listeners,
                            const std::vector<shared<route>>& routes,
                            const std::map<symbol, string_map>& namespace_labels);

/// There is one verdict for each listener.
std::vector<listener_status> status_of(const std::vector<listener>& listeners,
                                       const std::vector<listener_verdict>& verdicts,
                                       const route_counts& attached,
                                       const std::vector<listener_status>& before,
                                       const observation& seen);

/// A bad certificate shows in no condition of the whole object while the last good one serves.
std::vector<notice> broken_references_between(const std::vector<listener_status>& before,
                                              const std::vector<listener_status>& after);

/// The listener is served, or will be once OCI has caught up.
bool is_usable(const listener_status& status);

/// Sets Accepted by the listeners that `is_valid` holds for, and returns whether any is.
bool assess_by_listeners(condition_editor& conditions,
                         const std::vector<listener_status>& listeners,
                         bool (*is_valid)(const listener_status&), const std::string& what,
                         const std::string& remark = {});

listener_set_status status_of(const listener_set& subject, const listener_set_report& told,
                              const route_counts& attached, const observation& seen);

} // namespace troupe::rules
