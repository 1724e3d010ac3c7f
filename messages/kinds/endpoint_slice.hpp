#pragma once

#include "messages/base/object.hpp"

namespace troupe {

struct endpoint_slice : object {
  static constexpr kind type{.name = "EndpointSlice",
                             .api_version = "discovery.k8s.io/v1",
                             .plural = "endpointslices",
                             .built_in = true};

  struct endpoint {
    std::string address;
    bool is_ready = true;
    symbol node_name;
    bool is_terminating = false;
    /// The endpoint would be ready, were it not terminating.
    bool is_serving = true;
    /// The endpoint's Pod, or empty if it is not a Pod.
    symbol pod_name;

    bool may_wait_for_gate() const { return !is_ready && !is_terminating && !pod_name.empty(); }
  };

  static std::string of_service(const object_key& key) {
    return index_key("service", to_string(key));
  }

  static std::string waiting_for(const object_key& pod_key) {
    return index_key("pod", to_string(pod_key));
  }

  std::vector<std::string> index_keys() const override {
    std::vector lookups{of_service({meta.key.ns, service_name})};
    for (const auto& each : endpoints)
      if (each.may_wait_for_gate())
        lookups.push_back(waiting_for({meta.key.ns, each.pod_name}));
    return lookups;
  }

  std::string service_name;
  bool is_ipv4 = true;
  /// The pods' port, by the name of the Service's port. This is how a named targetPort resolves.
  std::map<std::string, int> ports;
  std::vector<endpoint> endpoints;
};

} // namespace troupe
