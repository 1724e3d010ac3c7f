#pragma once

// The parts of Kubernetes' built-in kinds that Troupe reads.

#include "messages/object.hpp"

namespace troupe {

struct cluster_namespace : object {
  static constexpr kind type{"Namespace", "v1", "namespaces", false};

  string_map labels;
};

struct service : object {
  static constexpr kind type{"Service", "v1", "services"};

  struct port {
    std::string name;
    int number = 0;
    std::string protocol = "TCP";
    std::string app_protocol;
  };

  bool is_external_name = false;
  std::vector<port> ports;
};

struct endpoint_slice : object {
  static constexpr kind type{"EndpointSlice", "discovery.k8s.io/v1", "endpointslices"};

  struct endpoint {
    std::string address;
    bool is_ready = true;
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

} // namespace troupe
