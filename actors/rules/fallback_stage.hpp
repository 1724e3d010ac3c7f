#pragma once

// How far a load balancer has come with the fallback proxy. It is read from OCI, never remembered.
//
// The proxy believes a header, so no listener may lead to it that does not set that header; and no
// rule may be left to it before it can serve that rule. Hence the two stages in between.

#include "actors/rules/names.hpp"
#include "messages/proxy.hpp"

namespace troupe::rules {

enum class fallback_stage : std::uint8_t {
  off,
  /// OCI serves all that it can. Its listeners get the header, and then its default set the proxy.
  arming,
  on,
  /// OCI takes back all that it can. Then its default set is emptied, and the header goes.
  disarming,
};

/// What a load balancer's actor knows of the proxy.
struct proxy_supply {
  /// Its endpoints are among those of the Services.
  service_port target;
  /// Empty if it is not known.
  std::string authority;
  generations loaded;
  std::string trouble;
};

/// `proxy` is unset if none is installed.
fallback_stage stage_of(bool is_wanted, const std::optional<proxy_supply>& proxy,
                        const oci::configuration& observed, const names& naming);

header_edit mark_for(const std::string& load_balancer_id, int port);

/// Whether each listener that leads to the default set, be it ours or not, sets the header.
bool marks_all_requests(const oci::configuration& observed, const std::string& load_balancer_id,
                        const names& naming);

} // namespace troupe::rules
