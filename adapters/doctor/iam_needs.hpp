#pragma once

#include "adapters/doctor/location.hpp"

namespace troupe::doctor {

/// Something that the controller must be allowed, and how to tell whether it is.
struct iam_need {
  grant wanted;
  /// The setting that asks for it, such as "wafPolicyId".
  std::string purpose;
  /// A read that the grant would allow, if there is one.
  std::optional<oci_read> sample;
  /// The resource's own compartment is not known, so the grant names a likely one.
  bool is_compartment_guessed = false;
  /// Only some ways of using the setting need it.
  bool is_optional = false;
};

/// One for each grant, whichever sites ask for it.
std::vector<iam_need> iam_needs_of(const tenancy& in);

} // namespace troupe::doctor
