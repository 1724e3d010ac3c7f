#include "adapters/kubernetes/codec.hpp"
#include "messages/kinds/gateway.hpp"
#include "messages/kinds/gateway_service.hpp"

namespace troupe::kubernetes {
namespace {

template <class Kind>
json::object encode_made_metadata(const object& any) {
  const auto& made = dynamic_cast<const made_for_gateway<Kind>&>(any);
  auto annotations = made.annotations;
  annotations[made_from_annotation] = made.meta.made_from;
  const json::value owner = json::object{}
                                .add("apiVersion", gateway::type.api_version)
                                .add("kind", gateway::type.name)
                                .add("name", made.owner.key.name)
                                .add("uid", made.owner.uid)
                                .add("controller", true);
  return json::object{}
      .add("labels", made.labels)
      .add("annotations", annotations)
      .add("ownerReferences", json::array(std::array{owner}));
}

json::object encode_headless_service(const object& /*any*/) {
  return json::object{}.add("spec", json::object{}.add("clusterIP", "None"));
}

json::object encode_addresses(const object& any) {
  const auto encode_endpoint = [](const endpoint_slice::endpoint& each) -> json::value {
    return json::object{}.add("addresses", json::array(std::array{each.address}));
  };
  return json::object{}
      .add("addressType", "IPv4")
      .add("endpoints",
           json::array(static_cast<const endpoint_slice&>(any).endpoints, encode_endpoint));
}

} // namespace

void add_gateway_service_encoders(std::vector<codec>& codecs) {
  for (auto& each : codecs) {
    if (each.type == &service::type) {
      each.encode_whole = encode_headless_service;
      each.encode_own_metadata = encode_made_metadata<service>;
    } else if (each.type == &endpoint_slice::type) {
      each.encode_whole = encode_addresses;
      each.encode_own_metadata = encode_made_metadata<endpoint_slice>;
    }
  }
}

} // namespace troupe::kubernetes
