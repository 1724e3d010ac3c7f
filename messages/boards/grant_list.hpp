#pragma once

#include "messages/base/object.hpp"
#include "messages/proxy/grant.hpp"
#include "messages/proxy/passed_port.hpp"

namespace troupe {

/// The grants as a pod has them. It has the name of the proxy's Service.
struct grant_list : object {
  static constexpr kind type{"GrantList"};

  /// The grants of the load balancers whose proxy is on.
  proxy_grants grants;
  /// The keys that they name.
  keyring keys;

  bool operator==(const grant_list&) const = default;
};

} // namespace troupe
