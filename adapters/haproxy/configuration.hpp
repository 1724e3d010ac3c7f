#pragma once

#include "adapters/haproxy/backend_pool.hpp"
#include "adapters/haproxy/passed_ports.hpp"
#include "adapters/haproxy/routes.hpp"

namespace troupe::haproxy {

/// Why, by the part. A part is what HAProxy may refuse without harm to the rest: an upstream, by
/// its id, or a passed port's certificate, by its file.
using reasons_by_part = string_map;

/// All that HAProxy is to hold, but the endpoints.
struct configuration {
  shared<route_data> routes;
  passed_frontends passed;
  backends_by_id backends;
  /// What upstreams show to their backends.
  certificates_by_file client_certificates;
  /// What the proxy shows to OCI.
  secret_text own_certificate;
  reasons_by_part refused;

  std::vector<std::string> accepted_parts() const;
  backends_by_id accepted_backends() const;
  /// The proxy's own is among them, and stands in for a port's default that is refused.
  certificates_by_file accepted_certificates() const;
  authorities_by_file accepted_authorities() const;

  /// The same reasons by the UIDs of the routes that use those parts, each with its part's name.
  string_map by_route(const reasons_by_part& reasons) const;
};

/// What HAProxy refused of `earlier` stays refused, unless it has changed.
configuration configure(const proxy_plan& plan, const engine_options& options,
                        const configuration& earlier);

/// Whether `configure` makes the same of both plans. It looks at no entry, so it is quick.
bool differ_only_in_endpoints(const proxy_plan& one, const proxy_plan& other);

} // namespace troupe::haproxy
