#pragma once

// From settings to clients.

#include "adapters/http/event_loop.hpp"
#include "adapters/kubernetes/access.hpp"
#include "config/settings.hpp"
#include "messages/cloud.hpp"
#include "messages/metrics.hpp"

namespace troupe::cli {

inline const std::string user_agent = "troupe/" TROUPE_VERSION;

result<kubernetes::access> find_cluster(const config::settings& given);
std::string own_namespace(const config::settings& given, const kubernetes::access& how);
/// Empty for all.
std::vector<std::string> watched_namespaces(const config::settings& given, const std::string& own);

/// Whether anything points at credentials for OCI.
bool is_oci_set_up(const config::settings& given);

result<std::shared_ptr<oci::cloud>> connect_to_oci(const http::event_loop& loop,
                                                   const config::settings& given,
                                                   std::shared_ptr<metrics> meter);

} // namespace troupe::cli
