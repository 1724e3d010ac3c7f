#pragma once

#include "config/settings.hpp"
#include <set>

namespace troupe::doctor {

/// One thing that a ServiceAccount must be allowed.
struct permission {
  /// Empty for the whole cluster.
  std::string ns;
  /// As kubectl has it, such as `gateways.gateway.networking.k8s.io/status`.
  std::string resource;
  /// Empty for any object.
  std::string name;
  std::string verb;

  auto operator<=>(const permission&) const = default;
};

/// What the chart grants for these settings. `has_fallback` and `lease_namespace` must be set.
std::set<permission> controller_permissions(const config::settings& given);
std::set<permission> proxy_permissions(const config::settings& given);

} // namespace troupe::doctor
