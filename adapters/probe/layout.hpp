#pragma once

// What the scratch load balancers hold. Each listener has the name of its hostname, if it has one.

#include "adapters/probe/echo_pods.hpp"
#include "messages/oci/edge.hpp"

namespace troupe::probe {

/// Most trials use the first two, which a subnet for load balancers usually admits.
inline constexpr int http_port = 80;
inline constexpr int http2_port = 443;
inline constexpr int grpc_port = 8443;
inline constexpr int plain_grpc_port = 8444;
inline constexpr int service_certificate_port = 8445;
/// The network load balancer's, for a set whose check passes and one whose check fails.
inline constexpr int healthy_udp_port = 5000;
inline constexpr int failing_udp_port = 5001;

/// No name under it is ever looked up.
inline const std::string domain = "probe.example.com";

inline std::string host_of(const std::string& name) {
  return name + "." + domain;
}

/// A rule set gives this request header the value `set_by_oci`.
inline const std::string mark_header = "X-Probe-Mark";
inline const std::string set_by_oci = "oci";

/// How long the backend of the set `changing` takes to pass each health check.
inline constexpr std::chrono::seconds slow_check_time = 40s;
inline constexpr std::chrono::seconds slow_check_interval = 60s;

struct layout {
  /// What no source doubts that OCI takes.
  oci::configuration basic;
  /// That, and the rest of what a create call can hold. A write takes 14 to 20 s, so the probe
  /// asks for this first.
  oci::configuration whole;
  oci::configuration network;
};

/// Without backends, the sets are empty.
layout lay_out(const oci::certificate& keys, const std::optional<echo_backends>& backends);

/// A listener on port 80 that leads to the set, for the hostname of that name.
oci::listener http_listener(const std::string& name, const std::string& backend_set);
oci::listener tls_listener(const std::string& name, std::string_view protocol, int port,
                           const std::string& backend_set);

/// What clients must be able to reach, with no peer yet.
std::vector<oci::flow> listener_flows();
/// What the load balancers must be able to reach, with each backend's address as the peer.
std::vector<oci::flow> backend_flows(const echo_backends& backends);

} // namespace troupe::probe
