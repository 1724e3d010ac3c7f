#pragma once

// The fixed part of HAProxy's configuration: its settings, and the frontends that call the router.

#include "adapters/haproxy/capacity.hpp"
#include "adapters/haproxy/engine_options.hpp"

namespace troupe::haproxy {

inline const std::string main_file = "haproxy.cfg";
inline const std::string certificate_file = "certificate.pem";
/// These two are in the work directory.
inline const std::string config_folder = "config";
inline const std::string worker_socket = "worker.sock";

/// The frontend that OCI connects to. The names of the others that carry requests start with it.
inline const std::string traffic_frontend = "requests";
/// A worker in which it is set serves its last requests itself, since no other will follow it.
inline const std::string draining_variable = "proc.is_draining";

/// The router's source, by the names of its files.
const std::map<std::string_view, std::string_view>& router_files();

/// The request log goes to that UDP port on loopback.
std::string fixed_sections(const engine_options& options, int log_port);

/// What a frontend needs in order to route, after any rules of its own.
std::string routing_rules();

/// The commands that set a running worker's limits. They cannot pass those that it started with.
std::string commands_for(const capacity& limits);

} // namespace troupe::haproxy
