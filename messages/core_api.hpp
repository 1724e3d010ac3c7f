#pragma once

// The parts of Kubernetes' built-in kinds that Troupe reads.

#include "messages/key_pair.hpp"
#include "messages/object.hpp"
#include "messages/time.hpp"

#include <optional>

namespace troupe {

struct cluster_namespace : object {
  static constexpr kind type{.name = "Namespace",
                             .api_version = "v1",
                             .plural = "namespaces",
                             .namespaced = false,
                             .built_in = true};

  string_map labels;
};

struct service : object {
  static constexpr kind type{
      .name = "Service", .api_version = "v1", .plural = "services", .built_in = true};

  struct port {
    std::string name;
    int number = 0;
    std::string protocol = "TCP";
    std::string app_protocol;
    /// 0 if it has none.
    int node_port = 0;
  };

  bool is_external_name = false;
  std::vector<port> ports;
  /// Its externalTrafficPolicy is Local.
  bool keeps_traffic_on_node = false;
  bool publishes_unready_pods = false;
  /// Its labels say that it is the fallback proxy's.
  bool is_fallback = false;
};

struct endpoint_slice : object {
  static constexpr kind type{.name = "EndpointSlice",
                             .api_version = "discovery.k8s.io/v1",
                             .plural = "endpointslices",
                             .built_in = true};

  struct endpoint {
    std::string address;
    bool is_ready = true;
    std::string node_name;
    bool is_terminating = false;
    /// It would be ready, were it not terminating.
    bool is_serving = true;
    /// Empty if it is not a Pod.
    std::string pod_name;

    bool may_wait_for_gate() const { return !is_ready && !is_terminating && !pod_name.empty(); }
  };

  static std::string of_service(const object_key& key) {
    return index_term("service", to_string(key));
  }

  static std::string waiting_for(const object_key& pod_key) {
    return index_term("pod", to_string(pod_key));
  }

  std::vector<std::string> index_terms() const override {
    std::vector terms{of_service({meta.key.ns, service_name})};
    for (const auto& each : endpoints)
      if (each.may_wait_for_gate())
        terms.push_back(waiting_for({meta.key.ns, each.pod_name}));
    return terms;
  }

  std::string service_name;
  bool is_ipv4 = true;
  /// The pods' port, by the name of the Service's port. This is how a named targetPort resolves.
  std::map<std::string, int> ports;
  std::vector<endpoint> endpoints;
};

inline const std::string readiness_gate = "oke-gateway-api.jenyay.io/load-balancer-ready";

/// Only those that have our readiness gate are kept. Kubernetes cannot select by that.
struct pod : object {
  static constexpr kind type{.name = "Pod",
                             .api_version = "v1",
                             .plural = "pods",
                             .built_in = true,
                             .field_selector = "status.phase=Running"};

  bool is_of_interest() const override { return is_gated; }
  bool is_gate_open() const { return gate.status == truth::yes; }

  bool is_gated = false;
  bool has_ready_containers = false;
  bool has_other_gate_closed = false;
  condition ready;
  condition gate;
  /// How long preStop hooks keep it serving once it is deleted: on each port that a container
  /// declares, and on any other.
  std::map<int, duration> stop_delays;
  duration stop_delay{};
};

struct cluster_node : object {
  static constexpr kind type{.name = "Node",
                             .api_version = "v1",
                             .plural = "nodes",
                             .namespaced = false,
                             .built_in = true};

  /// Its internal IPv4 address, if it has one.
  std::string address;
  bool is_ready = false;
  /// Its label says to keep load balancers' traffic away.
  bool is_excluded = false;
};

struct secret : object {
  static constexpr kind type{.name = "Secret",
                             .api_version = "v1",
                             .plural = "secrets",
                             .loaded_on_demand = true,
                             .built_in = true};

  /// Its `tls.crt` and `tls.key`, or why they are of no use. Other keys are not kept.
  std::optional<key_pair> keys;
  std::string keys_problem;
  authority_bundle authorities;
  /// Its `ca.key`, which only the fallback proxy's own Secret is read for.
  secret_text authority_key;
};

} // namespace troupe
