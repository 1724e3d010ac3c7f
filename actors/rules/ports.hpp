#pragma once

// The first part of place: which listeners get the load balancer's ports, and with which
// certificates.

#include "actors/rules/occupancy.hpp"
#include "actors/rules/rank.hpp"

namespace troupe::rules {

/// What OCI needs all the listeners on one port to have in common. The first of them decides.
struct port_plan {
  std::vector<served_listener> listeners;
  bool is_secure = false;
  /// Empty until the routes decide, if no option does.
  std::string protocol;
  std::set<std::string> versions;
  std::string client_authorities;
  /// By hostname. A secure port always has one for the empty hostname.
  std::map<listen_point, oci::tls_settings> tls;
  /// How each of these listeners falls short of what it asks.
  std::map<listen_point, std::string> shortfalls;
  /// The port's fronts as OCI has them, for what a person has set there.
  front_map held;
  /// The longest that a route on it lets a backend be silent, in seconds.
  int longest_route_timeout = 0;

  bool suits_http2() const;
};

using port_plans = std::map<int, port_plan>;

/// A host that has no entry has the rules of the nearest that covers it, or none.
using rules_by_host = std::map<listen_point, oci::listener_rules>;

/// The fewest that give each host its certificate and its rules.
front_map fronts_for(const port_plans& ports, const rules_by_host& rules);

/// The limit that those would pass, such as "16 listeners".
std::optional<std::string> limit_passed_by(const front_map& fronts, const occupancy& held,
                                           const oci::limits& limits);

/// Why `newcomer` cannot share the port of `senior`, where either carries streams.
rejection stream_conflict(const served_listener& senior, const served_listener& newcomer);

/// Gives out ports to one listener after another, so the senior ones must come first.
class port_allocator {
public:
  port_allocator(const occupancy& held, const names& naming, const oci::limits& limits)
      : held_(held), naming_(naming), limits_(limits) {}

  /// Returns why not, if it is not admitted.
  std::optional<rejection> admit(const served_listener& newcomer);

  /// Listeners' further certificates get what room is left.
  void add_further_certificates();

  port_plans& ports() { return ports_; }
  /// Those that the ports present.
  oci::by_name<oci::certificate> certificates() const;

private:
  std::optional<rejection> why_not_port(int port) const;
  std::optional<rejection> why_not_last(int port) const;
  std::optional<std::string> limit_passed(int port) const;
  bool has_room_for_ends(int port) const;
  void add_further_certificates(const served_listener& served,
                                const std::map<listen_point, const listener*>& owners);
  std::vector<listen_point> points_for(const host_certificate& further, int port) const;
  bool present(const listen_point& where, const termination& ending,
               const host_certificate& offered);
  std::string held_certificate(const std::string& stem) const;
  std::pair<std::string, std::string> last_certificate(const listen_point& where) const;

  const occupancy& held_;
  const names& naming_;
  const oci::limits& limits_;
  port_plans ports_;
  /// Some may belong to listeners that were then refused.
  oci::by_name<oci::certificate> bundles_;
};

} // namespace troupe::rules
