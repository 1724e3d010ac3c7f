#pragma once

// The fallback proxy: what it is given to serve, and what the controller knows of it.

#include "messages/core_api.hpp"
#include "messages/outcomes.hpp"
#include "messages/reply.hpp"

namespace troupe {

/// OCI sets it on every request, over whatever the client sent, to its listener's mark.
inline const std::string listener_header = "X-Troupe-Listener";

/// A mark is `OCID:PORT:SECRET`. This is all of it that may be shown.
inline std::string without_secret(const std::string& mark) {
  return mark.substr(0, mark.find(':', mark.find(':') + 1));
}

inline header_edit redacted(header_edit edit) {
  if (edit.name == listener_header && edit.value && without_secret(*edit.value) != *edit.value)
    edit.value = without_secret(*edit.value) + ":(withheld)";
  return edit;
}

/// By a route's UID, by the index term of a Gateway or a ListenerSet, or by a mark's digest.
using generations = std::map<std::string, std::int64_t>;

using checks_by_port = std::map<service_port, check_results>;

/// What one pod of the proxy has of one load balancer's table.
struct proxy_state {
  generations loaded;
  checks_by_port checks;
};

// -- In the proxy ---------------------------------------------------------------------------------

struct proxy_entry {
  /// Exact, a wildcard of any depth, or empty for any. A Host's case and port make no difference.
  std::string hostname;
  /// Normalized. A pattern in it is valid for PCRE2, and is to be searched for as it stands.
  route_match match;
  /// Null answers 404.
  boxed<proxy_rule> rule;

  bool operator==(const proxy_entry&) const = default;
};

struct proxy_port {
  /// OCI ends TLS on it. A request that came otherwise is from a listener that has yet to change.
  bool is_secure = false;
  /// The first that matches serves a request. With none it gets 404.
  std::vector<proxy_entry> entries;
  /// As in `proxy_grant`.
  std::set<std::string> marks;

  bool operator==(const proxy_port&) const = default;
};

/// All of one load balancer's HTTP and gRPC routes. Its name is the load balancer's id.
struct proxy_table : object {
  static constexpr kind type{"ProxyTable"};

  std::map<int, proxy_port> ports;
  std::set<object_key> services;
  generations holds;
  std::set<std::string> sources;

  bool operator==(const proxy_table&) const = default;
};

/// The grants as a pod has them. It has the name of the proxy's Service.
struct grant_list : object {
  static constexpr kind type{"GrantList"};

  /// Only those whose proxy is on.
  proxy_grants grants;

  bool operator==(const grant_list&) const = default;
};

/// What has not changed keeps its pointer from one plan to the next.
struct proxy_plan {
  /// By the load balancer's id.
  std::map<std::string, shared<proxy_table>> tables;
  /// A Service that is absent has no endpoints.
  std::map<object_key, shared<service_report>> services;
};

/// The program that carries the requests. Any thread may call it, one call at a time.
class proxy_engine {
public:
  virtual ~proxy_engine() = default;

  /// Returns once new requests are served by the plan. If it fails, the last good tables go on
  /// serving, with these endpoints.
  virtual reply<done> load(proxy_plan plan) = 0;

  /// New tables start every health check again. This says that they have come too fast for some
  /// check to end, so that the next should wait. It holds for a few seconds at most.
  virtual bool has_overdue_checks() const = 0;
};

// -- In the controller ----------------------------------------------------------------------------

/// The names of the ports of the proxy's Service.
inline const std::string proxy_traffic_port = "https";
inline const std::string proxy_status_port = "status";

/// The proxy's pods, and whom OCI is to trust for them. It has the name of their Service.
struct fleet_report : object {
  static constexpr kind type{"FleetReport"};

  boxed<service_report> endpoints;
  int traffic_port = 0;
  /// Where to ask each pod what it has loaded.
  std::set<oci::backend> status_addresses;
  /// In PEM. Empty until a certificate has been issued.
  std::string authority;
  /// Some pod may yet present a certificate of an earlier authority.
  bool is_changing_certificate = false;
  /// Some pod is not terminating, so those that are will not be needed for long.
  bool has_successor = false;

  bool operator==(const fleet_report&) const = default;
};

/// What a load balancer's actor wants in its grant. Its name is the load balancer's id.
struct grant_report : outcome_report {
  static constexpr kind type{"GrantReport"};

  /// It has no sources if OCI has not said what they are.
  proxy_grant grant;
  /// OCI already sends the proxy a mark of format 1, which was believed from any source.
  bool has_unchecked_mark = false;
  /// Some Gateway has not reported, so those that were granted before still are.
  bool is_partial = false;
  /// The name of the CA bundle that OCI checks the proxy by. Empty if it does not use the proxy.
  std::string trusted_bundle;

  bool operator==(const grant_report&) const = default;
};

/// What a load balancer needs every pod to have loaded. Its name is the load balancer's id.
struct proxy_demand : outcome_report {
  static constexpr kind type{"ProxyDemand"};

  generations wanted;
  /// The pods of each port for which the proxy has yet to find a healthy one.
  std::map<service_port, std::set<oci::backend>> unproven;

  bool operator==(const proxy_demand&) const = default;
};

/// Answers the demand of the same name.
struct proxy_receipt : outcome_report {
  static constexpr kind type{"ProxyReceipt"};

  /// The least that any pod has, of those that all have.
  generations loaded;
  /// A backend passes if it does for every pod, and fails if it does for any.
  checks_by_port checks;
  /// Why some pod has not answered, if one has not.
  std::string trouble;

  bool operator==(const proxy_receipt&) const = default;
};

} // namespace troupe
