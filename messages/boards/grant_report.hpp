#pragma once

#include "messages/boards/report.hpp"
#include "messages/proxy/grant.hpp"

namespace troupe {

/// What a load balancer's actor wants in its grant. Its name is the load balancer's id.
struct grant_report : outcome_report {
  static constexpr kind type{"GrantReport"};

  /// The grant has no sources if OCI has not said what they are.
  proxy_grant grant;
  /// OCI already sends the proxy a mark of format 1, which was believed from any source.
  bool has_unchecked_mark = false;
  /// Some Gateway has not reported, so those that were granted before still are.
  bool is_partial = false;
  /// The name of the CA bundle that OCI checks the proxy by. Empty if it does not use the proxy.
  std::string trusted_bundle;
  /// The keys of the ports that it wants passed through, as far as their Secrets are of use. Each
  /// such port's `target_port` is only a preference.
  keyring keys;
  /// The ports that OCI passes through now. They keep their grant until it has stopped.
  std::set<int> ports_still_passed;

  bool operator==(const grant_report&) const = default;
};

} // namespace troupe
