#pragma once

#include "messages/kinds/service_policy.hpp"

namespace troupe {

struct backend_tls_policy : service_policy {
  static constexpr kind type{"BackendTLSPolicy", gateway_api_version, "backendtlspolicies"};

  std::vector<object_ref> authorities;
  std::string hostname;
  string_map options;
  /// Fields of the spec that are set and that Troupe cannot honour.
  std::vector<std::string> unsupported_fields;
};

} // namespace troupe
