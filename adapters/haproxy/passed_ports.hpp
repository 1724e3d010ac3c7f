#pragma once

// For a port that OCI passes through, a frontend does the job of OCI's listener: it ends TLS, and
// sets the forwarded headers and a mark. It then routes by the same rules as the frontend that OCI
// calls. A port with TCP or TLS listeners routes connections instead, by lua/route_stream.lua.

#include "adapters/haproxy/engine_options.hpp"
#include "adapters/haproxy/tls_store.hpp"
#include "messages/ports/proxy_engine.hpp"

namespace troupe::haproxy {

struct passed_frontends {
  /// Each one's section. Only a reload can change these.
  std::set<std::string> sections;
  certificates_by_file certificates;
  /// What clients' certificates are checked against.
  authorities_by_file authorities;
};

passed_frontends frontends_for_passed_ports(const proxy_plan& plan, const engine_options& options);

/// Whether backends rely on the header `Client-Cert`. Any of the table's ports may lead to them.
bool guards_client_cert(const proxy_table& table);

/// The key in `certificates` of the one that the port shows for a route's hostname.
std::string certificate_file_for(const std::string& hostname, const proxy_port& port);

} // namespace troupe::haproxy
