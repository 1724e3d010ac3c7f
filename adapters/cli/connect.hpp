#pragma once

// From settings to clients.

#include "adapters/http/event_loop.hpp"
#include "config/settings.hpp"
#include "messages/cloud.hpp"
#include "messages/metrics.hpp"

namespace troupe::cli {

/// The first that is not empty.
std::string first_of(std::initializer_list<std::string> candidates);

result<std::shared_ptr<oci::cloud>> connect_to_oci(const http::event_loop& loop,
                                                   const config::settings& given,
                                                   std::shared_ptr<metrics> meter);

} // namespace troupe::cli
