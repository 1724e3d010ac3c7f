#include "adapters/kubernetes/codec.hpp"

#include "messages/cluster.hpp"
#include "messages/core_api.hpp"

namespace troupe::kubernetes {
namespace {

void fill_lease(json::view source, lease& into) {
  const auto spec = source["spec"];
  into.holder = spec["holderIdentity"].text();
  into.lasts = std::chrono::seconds{spec["leaseDurationSeconds"].integer()};
  into.acquired_at = spec["acquireTime"].text();
  into.renewed_at = spec["renewTime"].text();
  into.transitions = spec["leaseTransitions"].integer();
}

void fill_namespace(json::view source, cluster_namespace& into) {
  into.labels = source["metadata"]["labels"].text_map();
}

void fill_service(json::view source, service& into) {
  into.is_external_name = source["spec"]["type"].text() == "ExternalName";
  into.ports = source["spec"]["ports"].each([](json::view port) {
    const auto protocol = port["protocol"].text();
    return service::port{port["name"].text(), port["port"].integer(),
                         protocol.empty() ? "TCP" : protocol, port["appProtocol"].text()};
  });
}

void fill_slice(json::view source, endpoint_slice& into) {
  into.service_name = source["metadata"]["labels"]["kubernetes.io/service-name"].text();
  into.is_ipv4 = source["addressType"].text() == "IPv4";
  for (const auto& port : source["ports"].items())
    if (port["port"])
      into.ports[port["name"].text()] = port["port"].integer();
  // An endpoint's addresses are interchangeable, and one that does not say is ready.
  for (const auto& endpoint : source["endpoints"].items())
    if (const auto addresses = endpoint["addresses"].texts(); !addresses.empty())
      into.endpoints.push_back({addresses.front(), endpoint["conditions"]["ready"].boolean(true)});
}

} // namespace

std::vector<codec> core_codecs() {
  return {codec_for<lease>(fill_lease), codec_for<cluster_namespace>(fill_namespace),
          codec_for<service>(fill_service), codec_for<endpoint_slice>(fill_slice)};
}

} // namespace troupe::kubernetes
