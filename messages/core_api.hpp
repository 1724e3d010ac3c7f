#pragma once

// The parts of Kubernetes' built-in kinds that Troupe reads.

#include "messages/key_pair.hpp"
#include "messages/object.hpp"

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
  };

  static std::string of_service(const object_key& key) {
    return index_term("service", to_string(key));
  }

  std::vector<std::string> index_terms() const override {
    return {of_service({meta.key.ns, service_name})};
  }

  std::string service_name;
  bool is_ipv4 = true;
  /// The pods' port, by the name of the Service's port. This is how a named targetPort resolves.
  std::map<std::string, int> ports;
  std::vector<endpoint> endpoints;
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
};

} // namespace troupe
