#pragma once

#include "messages/base/copy_on_write.hpp"
#include "messages/base/object.hpp"

namespace troupe {

struct cluster_namespace : object {
  static constexpr kind type{.name = "Namespace",
                             .api_version = "v1",
                             .plural = "namespaces",
                             .namespaced = false,
                             .built_in = true};

  /// Each of its routes' reports has them too.
  copy_on_write<string_map> labels;
};

} // namespace troupe
