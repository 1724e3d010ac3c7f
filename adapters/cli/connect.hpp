#pragma once

// From settings to clients.

#include "actors/common/gateway_options.hpp"
#include "adapters/http/event_loop.hpp"
#include "adapters/kubernetes/access.hpp"
#include "adapters/kubernetes/codec.hpp"
#include "adapters/oci/api_client.hpp"
#include "config/settings.hpp"

namespace troupe::cli {

inline const std::string user_agent = "troupe/" TROUPE_VERSION;

result<kubernetes::access> find_cluster(const config::settings& given);
std::string own_namespace(const config::settings& given, const kubernetes::access& how);
/// The namespaces to watch, or none for all.
std::vector<std::string> watched_namespaces(const config::settings& given, const std::string& own);

/// The codecs of every kind that Troupe may watch.
std::vector<kubernetes::codec> every_codec();

/// The options that follow from the settings. The caller adds the clouds.
gateway_options gateway_options_from(const config::settings& given);

/// Whether anything points at credentials for OCI.
bool is_oci_set_up(const config::settings& given);

result<oci::clouds> connect_to_oci(const http::event_loop& loop, const config::settings& given,
                                   std::shared_ptr<metrics> meter, duration timeout = 30s);

} // namespace troupe::cli
