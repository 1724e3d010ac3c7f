#pragma once

#include "messages/base/object.hpp"
#include "messages/proxy/grant.hpp"
#include "messages/proxy/passed_port.hpp"

namespace troupe {

/// The load balancers whose proxy is on, as a pod has them. It has the name of the proxy's Service.
struct grant_list : object {
  static constexpr kind type{"GrantList"};

  std::vector<std::string> load_balancer_ids;

  bool operator==(const grant_list&) const = default;
};

/// The grant of one of those, under its id, so that a change wakes no other's table.
struct table_grant : object {
  static constexpr kind type{"TableGrant"};

  proxy_grant grant;
  /// The keys that it names.
  keyring keys;

  bool operator==(const table_grant&) const = default;
};

} // namespace troupe
