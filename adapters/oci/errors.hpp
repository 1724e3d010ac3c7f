#pragma once

#include "adapters/http/message.hpp"

namespace troupe::oci {

/// What an error response says, classed by whether and when it is worth trying again.
failure failure_from(const http::response& answer);

} // namespace troupe::oci
