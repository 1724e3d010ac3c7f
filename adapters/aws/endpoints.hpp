#pragma once

// Where requests go. Nothing here makes one.

#include "adapters/aws/shared_config.hpp"
#include "adapters/http/url.hpp"

#include <optional>

namespace troupe::aws {

struct service_endpoint {
  /// `ec2` or `sts`.
  std::string service;
  /// If set, it serves every region.
  std::optional<http::url> configured;

  /// `flag` wins, then the variables, then the profile.
  static result<service_endpoint> find(const std::string& service, const std::string& flag,
                                       const environment& variables, const shared_config& config);

  /// Fails with `InvalidRegion` unless `region` is shaped like one, since it is a user's text and
  /// goes into a host name and a signature.
  result<http::url> in(const std::string& region) const;
};

/// Where ECS or EKS Pod Identity hands out credentials.
result<http::url> container_endpoint(const environment& variables);

/// Fails if instance metadata is turned off.
result<http::url> metadata_endpoint(const environment& variables);

} // namespace troupe::aws
