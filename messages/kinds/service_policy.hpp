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
    std::vector<std::string> lookups;
    lookups.reserve(targets.size());
    for (const auto& each : targets)
      lookups.push_back(concerning_service(each.service));
    return lookups;
  }

  /// The policy's targets, less those that are not Services.
  std::vector<target> targets;
  std::vector<parent_status> status;
};

} // namespace troupe
