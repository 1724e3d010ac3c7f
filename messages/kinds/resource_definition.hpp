#pragma once

#include "messages/base/object.hpp"

namespace troupe {

/// Only its metadata is read.
struct resource_definition : object {
  static constexpr kind type{.name = "CustomResourceDefinition",
                             .api_version = "apiextensions.k8s.io/v1",
                             .plural = "customresourcedefinitions",
                             .namespaced = false,
                             .loaded_on_demand = true,
                             .built_in = true};

  bool is_of_interest() const override { return !gateway_api_release.empty(); }

  /// The release that the CRD is from, such as `v1.6.1`, if it is one of the Gateway API's.
  std::string gateway_api_release;
};

} // namespace troupe
