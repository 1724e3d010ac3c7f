#pragma once

#include "adapters/doctor/findings.hpp"
#include "adapters/doctor/installation.hpp"
#include "adapters/doctor/oci_reader.hpp"
#include "adapters/doctor/policy_language.hpp"
#include "config/settings.hpp"

namespace troupe::doctor {

/// Whom the controller signs in as. Its Secret, if it mounts one, is checked on the way.
principal find_principal(findings& found, const installation& installed,
                         const config::settings& given);

/// Whether OCI answers, and accepts the credentials that `doctor` has.
bool can_sign_in(findings& found, const installation& installed, oci_reader& cloud,
                 const std::string& compartment_id);

/// For credentials that could not even be loaded.
void note_no_credentials(findings& found, const installation& installed, const failure& why);

/// What a pass means, which depends on whose credentials were tried.
std::string describe_sign_in(const principal& who, const installation& installed);

} // namespace troupe::doctor
