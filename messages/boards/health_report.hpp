#pragma once

#include "messages/boards/report.hpp"

namespace troupe {

/// What OCI says of those backends. It has the same name.
struct health_report : outcome_report {
  static constexpr kind type{"HealthReport"};

  /// Each Pod's health, by its UID: `oci::healthy`, or else the first thing that is not.
  string_map pods;

  bool operator==(const health_report&) const = default;
};

} // namespace troupe
