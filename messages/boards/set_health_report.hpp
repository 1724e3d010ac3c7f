#pragma once

#include "messages/boards/report.hpp"
#include "messages/oci/check_results.hpp"

namespace troupe {

/// Answers the demand of the same name.
struct set_health_report : outcome_report {
  static constexpr kind type{"SetHealthReport"};

  oci::by_name<check_results> sets;

  bool operator==(const set_health_report&) const = default;
};

} // namespace troupe
