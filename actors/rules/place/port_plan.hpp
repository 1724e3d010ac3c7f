#pragma once

#include "actors/rules/observed/oci_listeners.hpp"
#include "actors/rules/resolve/tls_options.hpp"
#include "actors/rules/table/rank.hpp"

namespace troupe::rules {

/// What OCI needs all the listeners on one port to have in common. The first of them decides.
struct port_plan {
  std::vector<served_listener> listeners;
  /// OCI is to pass the port through, so its own limits and needs do not apply.
  bool is_passed = false;
  bool is_secure = false;
  /// OCI's protocol for the port. Unless an option sets it, it is empty until the routes decide.
  std::string protocol;
  std::set<std::string> versions;
  std::string client_authorities;
  /// Its listeners let in a client with no valid certificate, which only the proxy can do.
  bool admits_any_client = false;
  /// The TLS settings of each hostname. A secure port always has some for the empty hostname.
  std::map<listen_point, oci::tls_settings> tls;
  /// How each of these listeners falls short of what it asks.
  std::map<listen_point, std::string> warnings;
  /// The port's OCI listeners as OCI has them, for what a person has set there.
  oci_listener_map held;
  /// The longest that a route on it lets a backend be silent, in seconds.
  int longest_route_timeout = 0;

  bool suits_http2() const;
  std::vector<served_listener> http_listeners() const;
  bool has_listener(const served_listener& wanted) const {
    return contains(listeners, wanted.spec, &served_listener::spec);
  }
  /// The port's first Gateway decides where it ends.
  const traffic_settings& traffic() const { return listeners.front().gateway->intent->traffic; }

  /// Whether the listener is a ListenerSet's, or of another Gateway than the port's first.
  bool is_tenant(const served_listener& each) const {
    return each.spec->set || each.gateway != listeners.front().gateway;
  }
};

using port_plans = std::map<int, port_plan>;

/// A host that has no entry has the rules of the nearest that covers it, or none.
using rules_by_host = std::map<listen_point, oci::listener_rules>;

} // namespace troupe::rules
