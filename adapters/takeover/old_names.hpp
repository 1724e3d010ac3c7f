#pragma once

// The names that oke-gateway-api gives to what it makes. Where there are several, the first is
// v0.8.0's, and the others are those of earlier releases, which may still be on a load balancer.

#include "messages/kinds/routes.hpp"

namespace troupe::takeover::old_names {

using choices = std::vector<std::string>;

std::string default_set(const std::string& gateway_name);
choices backend_sets(const object_key& service, int port);
/// For a TLSRoute on a load balancer.
std::string tls_route_set(const object_key& route_key, const std::string& listener_name);
std::string network_set(const std::string& listener_name);

choices policies(const std::string& listener_name);
choices rules(const route_id& route, std::size_t index, const std::string& rule_name);

/// The Secret's resource version follows.
std::string certificate_prefix(const object_key& secret_key);

} // namespace troupe::takeover::old_names
