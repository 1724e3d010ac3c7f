#pragma once

#include "messages/kinds/object_ref.hpp"

#include <optional>

namespace troupe {

struct gateway_class : object {
  static constexpr kind type{"GatewayClass", gateway_api_version, "gatewayclasses", false};

  std::string controller_name;
  std::optional<object_ref> parameters;
  std::vector<condition> conditions;
  std::vector<std::string> supported_features;

  bool operator==(const gateway_class&) const = default;
};

} // namespace troupe
