#pragma once

#include "messages/boards/report.hpp"
#include "messages/route/backends.hpp"

namespace troupe {

struct backend_tls_report : object_report {
  static constexpr kind type{"BackendTLSReport"};

  /// What the policy asks of OCI and of the proxy. Each is unset if the policy is not valid there.
  std::optional<backend_trust> trust;
  std::optional<proxy_trust> trust_for_proxy;

  bool operator==(const backend_tls_report&) const = default;
};

} // namespace troupe
