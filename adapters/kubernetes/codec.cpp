#include "adapters/kubernetes/codec.hpp"

#include "messages/kinds/gateway_service.hpp"

namespace troupe::kubernetes {
namespace {

truth decode_truth(const std::string& text) {
  if (text == "True")
    return truth::yes;
  return text == "False" ? truth::no : truth::unknown;
}

} // namespace

const std::vector<codec>& all_codecs() {
  static const auto codecs = [] {
    auto all = core_codecs();
    add_gateway_service_encoders(all);
    append(all, gateway_codecs());
    all.push_back(ec2_instance_codec());
    return all;
  }();
  return codecs;
}

metadata decode_metadata(json::view meta) {
  return {.key = {meta["namespace"].text(), meta["name"].text()},
          .uid = meta["uid"].text(),
          .resource_version = meta["resourceVersion"].text(),
          .generation = meta["generation"].wide_integer(),
          .created_at = meta["creationTimestamp"].text(),
          .deleting = static_cast<bool>(meta["deletionTimestamp"]),
          .finalizers = meta["finalizers"].texts(),
          .made_from = meta["annotations"][made_from_annotation].text()};
}

std::vector<condition> decode_conditions(json::view list) {
  return list.each([](json::view item) {
    return condition{item["type"].text(),
                     decode_truth(item["status"].text()),
                     item["reason"].text(),
                     item["message"].text(),
                     item["observedGeneration"].wide_integer(),
                     item["lastTransitionTime"].text()};
  });
}

json::value encode_conditions(const std::vector<condition>& conditions) {
  return json::array(conditions, [](const condition& each) -> json::value {
    return json::object{}
        .add("type", each.type)
        .add("status", to_string(each.status))
        .add("reason", each.reason)
        .add("message", each.message)
        .add_if(each.observed_generation != 0, "observedGeneration", each.observed_generation)
        .add("lastTransitionTime", each.last_transition_time);
  });
}

} // namespace troupe::kubernetes
