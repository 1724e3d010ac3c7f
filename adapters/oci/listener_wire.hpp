#pragma once

// The bodies of what listeners and backend sets refer to: TLS settings and rule sets.

#include "adapters/json/reader.hpp"
#include "adapters/json/writer.hpp"
#include "messages/oci/configuration.hpp"

namespace troupe::oci {

/// The settings as OCI's API has them, or null for none.
json::value encode_tls(const std::optional<tls_settings>& tls);
std::optional<tls_settings> decode_tls(json::view source);

json::value encode_rules(const listener_rules& rules);
listener_rules decode_rules(json::view items);

} // namespace troupe::oci
