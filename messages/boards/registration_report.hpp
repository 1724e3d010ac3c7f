#pragma once

#include "messages/boards/report.hpp"
#include "messages/oci/backend_health.hpp"

#include <optional>
#include <set>

namespace troupe {

/// How far a load balancer has come with the Pods that wait for their gates. Its name is the load
/// balancer's id.
struct registration_report : outcome_report {
  static constexpr kind type{"RegistrationReport"};

  struct registration {
    /// Some set that should hold the Pod does not yet.
    bool is_pending = false;
    /// Where it has to be healthy. A set whose checks mean nothing is left out.
    std::set<oci::backend_id> backend_ids;

    bool operator==(const registration&) const = default;
  };

  /// The Services whose Pods are the load balancer's backends.
  std::set<object_key> services;
  /// The Services' gated Pods that the load balancer has heard of, by UID. One that no set has room
  /// for, or use for, is unset.
  std::map<std::string, std::optional<registration>> pods;

  bool operator==(const registration_report&) const = default;
};

} // namespace troupe
