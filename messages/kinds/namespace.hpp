#pragma once

#include "messages/base/object.hpp"

namespace troupe {

struct cluster_namespace : object {
  static constexpr kind type{.name = "Namespace",
                             .api_version = "v1",
                             .plural = "namespaces",
                             .namespaced = false,
                             .built_in = true};

  string_map labels;
};

} // namespace troupe
