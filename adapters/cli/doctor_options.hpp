#pragma once

#include "adapters/doctor/installation.hpp"

namespace troupe::cli {

struct doctor_options {
  doctor::release_filter release;
  bool probes = false;
  /// The probe need not ask before it makes anything.
  bool is_confirmed = false;
  /// These two are empty for the probe's own choice.
  std::string probed_class;
  std::string probe_image;
  bool as_json = false;
};

} // namespace troupe::cli
