#pragma once

// status: what a Gateway is told.

#include "actors/rules/conditions.hpp"
#include "messages/reports.hpp"

namespace troupe::rules {

/// What, in its own spec, keeps the whole Gateway from being accepted.
std::optional<rejection> check_gateway(const gateway& subject);

struct gateway_findings {
  std::optional<rejection> refusal;
  /// By listener name.
  std::map<std::string, int> attached_routes;
  /// Why it has not got the load balancer that its config asks for.
  std::optional<failure> provisioning_error;
  bool has_wanted_load_balancer = false;
  /// Null while the load-balancer actor has not answered the present intent.
  shared<gateway_outcome> outcome;
  /// The load balancer that it is leaving still serves it, so clients belong there.
  bool is_moving = false;
};

gateway_status status_of(const gateway& subject, const gateway_findings& found,
                         const observation& seen);

/// Counts, for each listener, the routes that it takes and whose status says Accepted.
std::map<std::string, int>
count_attached(const gateway& subject, const std::vector<shared<http_route>>& routes,
               const std::map<std::string, string_map>& namespace_labels);

} // namespace troupe::rules
