#pragma once

// The Gateways on one load balancer, and the settings that they come to between them.

#include "messages/boards/gateway_intent.hpp"
#include "messages/boards/route_report.hpp"
#include "messages/oci/limits.hpp"

namespace troupe::rules {

/// One Gateway that wants to be served, and the routes that name it or its ListenerSets.
struct gateway_input {
  shared<gateway_intent> intent;
  std::vector<shared<route_report>> routes;
  /// Its config's, and those that name it or its ListenerSets.
  policy_list policies;

  bool operator==(const gateway_input&) const = default;
};

void sort_gateways_by_age(std::vector<gateway_input>& gateways);

/// Each Gateway learns of a route's new report at its own moment. This gives them all the latest.
void share_latest_reports(std::vector<gateway_input>& gateways);

std::vector<shared<gateway_intent>> intents_by_age(const std::vector<gateway_input>& gateways);

/// The routes' reports that `before` has and `after` has not, since they were edited or have gone.
std::vector<shared<route_report>> reports_dropped(const std::vector<gateway_input>& before,
                                                  const std::vector<gateway_input>& after);

/// The settings that hold for a load balancer that these Gateways share. The oldest decides, so
/// that a newcomer cannot change where its traffic goes.
traffic_settings deciding_settings(const std::vector<gateway_input>& gateways);

/// Each limit is taken from the oldest Gateway that sets it, but only the oldest of all can lower
/// one.
oci::limits limits_for(const std::vector<gateway_input>& serving, oci::limits standard);

} // namespace troupe::rules
