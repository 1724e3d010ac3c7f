#pragma once

// A private certificate authority, for the hop from OCI to the fallback proxy.

#include "messages/kinds/secret.hpp"

namespace troupe {

/// `present` with a new key pair for `dns_name`, good for 90 days. Its authority is kept if that
/// can sign, and has longer to run; otherwise there is a new one, good for 20 years.
secret issue_certificate(secret present, const std::string& dns_name, wall_time now);

} // namespace troupe
