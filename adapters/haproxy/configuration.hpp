#pragma once

// A plan, as the files that HAProxy reads.

#include "adapters/haproxy/backends.hpp"
#include "adapters/haproxy/engine_options.hpp"

namespace troupe::haproxy {

inline const std::string main_file = "haproxy.cfg";
inline const std::string certificate_file = "certificate.pem";
/// The worker's socket, in the work directory.
inline const std::string worker_socket = "worker.sock";

/// The frontend that OCI connects to. The names of those for passed ports start with it.
inline const std::string traffic_frontend = "requests";
/// Starts each line of the request log.
inline const std::string request_log_prefix = "request ";
/// A worker in which it is set serves its last requests itself, since no other will follow it.
inline const std::string draining_variable = "proc.is_draining";

/// All that takes a reload to change.
struct configuration {
  /// The sections that come before the backends.
  std::string head;
  std::vector<backend> backends;
  /// Maps, authorities and certificates, by the names that the sections use.
  string_map files;
  bool has_passed_ports = false;

  bool operator==(const configuration&) const = default;
};

configuration configure(const proxy_plan& plan, const engine_options& options);

/// Whether `configure` makes the same of both plans. It looks at no entry, so it is quick.
bool differ_only_in_endpoints(const proxy_plan& one, const proxy_plan& other);

/// What `main_file` holds, with the plan's endpoints.
std::string main_text(const configuration& config, const proxy_plan& plan);

} // namespace troupe::haproxy
