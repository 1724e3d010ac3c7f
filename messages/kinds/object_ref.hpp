#pragma once

#include "messages/base/object.hpp"

namespace troupe {

inline constexpr std::string_view gateway_group = "gateway.networking.k8s.io";
inline constexpr std::string_view gateway_api_version = "gateway.networking.k8s.io/v1";

struct group_kind {
  symbol group;
  symbol kind;

  bool operator==(const group_kind&) const = default;
};

struct object_ref {
  group_kind type;
  object_key key;

  bool operator==(const object_ref&) const = default;
};

} // namespace troupe
