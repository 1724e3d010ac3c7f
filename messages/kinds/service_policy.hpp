#pragma once

#include "messages/kinds/parent_ref.hpp"

namespace troupe {

/// What the kinds of policy that attach to Services have in common.
struct service_policy : object {
  /// A Service, or one port of it by name.
  struct target {
    object_key service;
    std::string section_name;

    bool operator==(const target&) const = default;
  };

  std::vector<std::string> index_keys() const override {
    return map_to_vector(targets,
                         [](const auto& each) { return concerning_service(each.service); });
  }

  /// The policy's targets, less those that are not Services.
  std::vector<target> targets;
  std::vector<parent_status> status;
};

} // namespace troupe
