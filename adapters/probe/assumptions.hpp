#pragma once

// What Troupe assumes of OCI, though no source settles it.

#include "adapters/probe/trials.hpp"

#include <span>

namespace troupe::probe {

struct assumption {
  /// The name of its check in the report.
  std::string_view name;
  std::string_view claim;
  finding (*trial)(testbed&);
  /// What it means for the user if the claim is wrong.
  std::string_view consequence;
};

/// In the order in which they are tried.
std::span<const assumption> assumptions();

doctor::check to_check(const assumption& tried, const finding& found);

} // namespace troupe::probe
