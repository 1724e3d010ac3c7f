#pragma once

// A route says nothing of its Gateways, so the certificate that a Gateway shows to backends is put
// into its rules only once they are in the proxy's table.

#include "actors/rules/table/rank.hpp"
#include "messages/boards/proxy_table.hpp"
#include "messages/proxy/grant.hpp"

namespace troupe::rules {

/// Whether the proxy reaches some backend of the rule over TLS.
bool has_backend_tls(const lowered_rule& rule);

/// `listeners` are those of the table's port. A Gateway whose keys are missing shows none.
void add_client_certificates(proxy_table& table, int port,
                             const std::vector<served_listener>& listeners,
                             const proxy_grant& grant, const keyring& keys);

} // namespace troupe::rules
