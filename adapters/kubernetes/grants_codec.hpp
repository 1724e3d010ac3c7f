#pragma once

// The fallback proxy's ConfigMap.

#include "messages/proxy/grant.hpp"

#include <optional>

namespace troupe::kubernetes {

inline const std::string grants_key = "grants.json";

/// The grants, or nothing if the text is garbled.
std::optional<proxy_grants> decode_grants(const std::string& text);
std::string encode_grants(const proxy_grants& grants);

} // namespace troupe::kubernetes
