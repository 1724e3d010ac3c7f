#pragma once

// OCI and the fallback proxy, one behind the other.

#include "messages/boards/proxy_table.hpp"
#include "test/unit/support/specification.hpp"

namespace troupe::testing {

/// Gives the model a fallback proxy, whose Service is `proxy`, and which has yet to load anything.
void install_proxy(simulation& model);

/// As a GatewayConfig does.
void set_fallback(simulation& model, bool is_wanted, const std::string& placement = "Direct");

/// The table that the proxy makes of the objects, once the listeners' status is written.
proxy_table table_of(const scenario& cluster, const simulation& model);

/// Whether each listener that leads to the proxy sets its header, and checks its certificate.
bool is_proxy_guarded(const simulation& model);

/// What a client gets from the load balancer as it stands, with the proxy serving `table`. Throws
/// if nothing listens.
reception relay(const simulation& model, const proxy_table& table, int port,
                const web_request& request);

} // namespace troupe::testing
