#pragma once

#include "adapters/kubernetes/codec.hpp"
#include "messages/gateway_api.hpp"

namespace troupe::kubernetes {

codec http_route_codec();
codec gateway_config_codec();
codec config_map_codec();

inline constexpr std::string_view record_annotation = "oke-gateway-api.jenyay.io/load-balancer";

/// Nothing if the annotation is absent or garbled, or was copied from another Gateway.
std::optional<load_balancer_record> decode_record(const std::string& annotation,
                                                  const std::string& gateway_uid);
std::string encode_record(const load_balancer_record& record);

inline group_kind decode_group_kind(json::view ref, std::string_view usual_group = {},
                                    std::string_view usual_kind = {}) {
  return {ref["group"].text(usual_group), ref["kind"].text(usual_kind)};
}

/// For an object whose whole status is its conditions.
template <class T>
json::value encode_bare_status(const T& subject) {
  return json::object{}.add("conditions", encode_conditions(subject.conditions));
}

} // namespace troupe::kubernetes
