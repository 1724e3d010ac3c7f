#pragma once

#include "messages/base/copy_on_write.hpp"
#include "messages/boards/report.hpp"
#include "messages/oci/configuration.hpp"

namespace troupe {

/// The backend sets that requests can reach on a load balancer. Its name is the load balancer's id.
struct set_health_demand : outcome_report {
  static constexpr kind type{"SetHealthDemand"};

  /// The backends of each set.
  oci::by_name<copy_on_write<std::set<oci::backend>>> sets;

  bool operator==(const set_health_demand&) const = default;
};

} // namespace troupe
