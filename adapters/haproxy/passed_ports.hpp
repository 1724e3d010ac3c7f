#pragma once

// For a port that OCI passes through, a frontend does the job of OCI's listener: it ends TLS, sets
// the forwarded headers and a mark, and hands each request to the frontend that routes. So such a
// request is matched exactly as one from OCI is.

#include "adapters/haproxy/engine_options.hpp"
#include "messages/ports/proxy_engine.hpp"

namespace troupe::haproxy {

struct passed_frontends {
  std::string sections;
  /// Certificates and their lists, by the names that the sections use.
  string_map files;
};

/// Their names start with `name_stem`, and they send to the backend `successor`.
passed_frontends frontends_for_passed_ports(const proxy_plan& plan, const std::string& name_stem,
                                            const engine_options& options);

} // namespace troupe::haproxy
