#pragma once

// The run's Namespace, and the echo servers in it, which are its load balancers' only backends.

#include "adapters/probe/marks.hpp"
#include "adapters/probe/workspace.hpp"

namespace troupe::probe {

/// The echo server of the Gateway API's conformance suite.
inline const std::string default_echo_image =
    "registry.k8s.io/gateway-api/conformance/echo-basic:v0.2.0";

/// The Pods' names, which their answers give. Each has a certificate from a different authority.
inline const std::string trusted_pod = "trusted";
inline const std::string untrusted_pod = "untrusted";

/// Where a load balancer reaches the servers. All but the last are the trusted Pod's.
struct echo_backends {
  oci::backend plain;
  /// It takes only cleartext HTTP/2, and answers HTTP/1.1 with an error of its own.
  oci::backend h2c;
  oci::backend tls;
  oci::backend udp;
  oci::backend untrusted_tls;
};

struct echo_request {
  std::string image;
  bool uses_node_ports = false;
  oci::certificate trusted;
  oci::certificate untrusted;
};

result<done> create_namespace(workspace& work, const run& self, const std::string& compartment_id);
/// Creates the run's Lease, and renews it until the workspace ends.
result<done> hold_lease(workspace& work, const run& self);

/// Waits until the Pods are ready. A failure's message may name things; its code does not.
result<echo_backends> start_echo_pods(workspace& work, const run& self, const echo_request& wanted);

} // namespace troupe::probe
