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
  /// A copy shares it, and so must not follow a plan.
  std::shared_ptr<route_store> routes = std::make_shared<route_store>();
  passed_frontends passed;
  backends_by_id backends;
  /// What upstreams show to their backends.
  certificates_by_file client_certificates;
  /// What the proxy shows to OCI.
  secret_text own_certificate;
  reasons_by_part refused;

  std::vector<std::string> accepted_parts() const;
  /// Null if the upstream has gone, or is refused.
  const backend* accepted_backend(const std::string& id) const;
  /// The proxy's own is among them, and stands in for a port's default that is refused.
  certificates_by_file accepted_certificates() const;
  authorities_by_file accepted_authorities() const;

  /// Brings it from one plan to the next. What HAProxy has refused stays refused, unless it has
  /// changed. The upstreams that are returned include those whose Services have changed.
  route_changes follow(const proxy_plan& before, const proxy_plan& plan,
                       const engine_options& options);

  /// The same reasons by the UIDs of the routes that use those parts, each with its part's name.
  string_map by_route(const reasons_by_part& reasons, const proxy_plan& plan) const;

private:
  void follow_certificates(const proxy_plan& plan, const engine_options& options);
  void follow_upstream(const std::string& id, const proxy_plan& plan,
                       const engine_options& options);
};

} // namespace troupe::haproxy
