#pragma once

#include "adapters/doctor/location.hpp"
#include "adapters/doctor/report.hpp"

namespace troupe::doctor {

/// `who`, with its groups if it is a user and they can be read.
principal with_groups(oci_reader& cloud, principal who);

/// Whether the compartments that the configs name are there.
report check_compartments(const tenancy& in);

/// OCI cannot be asked whether it would allow a write. So this tries a read for each grant, and
/// looks for a statement that allows the rest.
report check_iam(const tenancy& in);

} // namespace troupe::doctor
