#pragma once

#include "adapters/kubernetes/codec.hpp"
#include "messages/kinds/load_balancer_record.hpp"
#include "messages/kinds/parent_ref.hpp"

namespace troupe::kubernetes {

/// One for each kind of route.
std::vector<codec> route_codecs();
std::vector<codec> policy_codecs();
codec gateway_config_codec();
codec config_map_codec();

inline constexpr std::string_view record_annotation = "oke-gateway-api.jenyay.io/load-balancer";

/// The record, or nothing if the annotation is absent or garbled.
std::optional<load_balancer_record> decode_record(const std::string& annotation);
std::string encode_record(const load_balancer_record& record);

inline group_kind decode_group_kind(json::view ref, std::string_view default_group = {},
                                    std::string_view default_kind = {}) {
  return {ref["group"].text(default_group), ref["kind"].text(default_kind)};
}

inline object_ref decode_ref(json::view ref, const std::string& default_ns,
                             std::string_view default_kind = {}) {
  return {decode_group_kind(ref, "", default_kind),
          {ref["namespace"].text(default_ns), ref["name"].text()}};
}

inline std::vector<object_ref> decode_refs(json::view list, const std::string& default_ns,
                                           std::string_view default_kind = {}) {
  return list.each([&](json::view ref) { return decode_ref(ref, default_ns, default_kind); });
}

parent_ref decode_parent(json::view ref);
/// `ref_name` is `parentRef` or `ancestorRef`.
std::vector<parent_status> decode_parent_entries(json::view list, const char* ref_name);
json::value encode_parent_entries(const std::vector<parent_status>& entries, const char* ref_name);

std::map<std::string, int> decode_numbers(json::view source);

} // namespace troupe::kubernetes
