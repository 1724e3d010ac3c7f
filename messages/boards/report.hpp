#pragma once

#include "messages/base/leadership.hpp"
#include "messages/base/object.hpp"

namespace troupe {

/// When a report was made. Reports that differ only in this are equal, so the first one stands.
struct report_time {
  instant at;

  bool operator==(const report_time& /*other*/) const { return true; }
};

/// What a load-balancer actor has seen of OCI.
struct outcome_report : object {
  /// It says nothing of any other term, since another replica may have written in between.
  leadership::term term = 0;

  bool operator==(const outcome_report&) const = default;
};

} // namespace troupe
