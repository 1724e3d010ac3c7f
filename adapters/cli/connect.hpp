#pragma once

// From settings to clients.

#include "adapters/http/event_loop.hpp"
#include "config/settings.hpp"
#include "messages/cloud.hpp"

namespace troupe::cli {

result<std::shared_ptr<oci::cloud>> connect_to_oci(const http::event_loop& loop,
                                                   const config::settings& given);

} // namespace troupe::cli
