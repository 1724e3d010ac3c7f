#pragma once

// An upstream and its BackendPolicy, as one of HAProxy's backend sections.

#include "messages/ports/proxy_engine.hpp"

namespace troupe::haproxy {

/// All of a section but its servers, which change without a reload.
struct backend {
  std::string name;
  /// The Service port to send to, or nothing if HAProxy itself answers.
  std::optional<service_port> target;
  /// The lines before and after those of the filters.
  std::string opening;
  std::string filters;
  std::string closing;
  std::string server_options;
  bool hashes_clients = false;
  bool names_servers_in_cookies = false;

  bool operator==(const backend&) const = default;
};

/// There is no backend if the hostname or the tuning cannot be expressed. `authorities_file` is for
/// TLS.
std::optional<backend> make_backend(const std::string& name, const upstream& destination,
                                    const backend_tuning& tuning,
                                    const std::string& authorities_file);

/// By each server's name, what follows that name on a `server` line or in `add server`. None of it
/// needs quoting, in either place.
string_map servers_of(const backend& section, const proxy_plan& plan);

} // namespace troupe::haproxy
