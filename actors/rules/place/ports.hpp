#pragma once

// Which listeners get the load balancer's ports, and with which certificates.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/port_plan.hpp"
#include "messages/base/rejection.hpp"

namespace troupe::rules {

/// Gives out ports to one listener after another, so the older ones must come first.
class port_allocator {
public:
  /// `all` are the listeners that will ask. The fallback proxy is to end the `passed` ports.
  port_allocator(const std::vector<served_listener>& all, const observed_usage& held,
                 const names& naming, const oci::limits& limits, std::set<int> passed);

  /// Returns why not, if it is not admitted.
  std::optional<rejection> admit(const served_listener& newcomer);

  /// Listeners' further certificates get what room is left.
  void add_further_certificates();

  port_plans& ports() { return ports_; }
  /// The certificates that the ports present.
  oci::by_name<oci::certificate> certificates() const;

private:
  std::optional<rejection> why_not_join(const served_listener& newcomer) const;
  void add_listener(const served_listener& newcomer);
  std::optional<rejection> why_not_port(int port) const;
  std::optional<rejection> why_not_last(int port) const;
  std::optional<std::string> limit_passed(int port) const;
  bool needs_own_listener_to_go_on(const served_listener& live) const;
  oci::policy_size size_with_ends(int port) const;
  void add_further_certificates(const served_listener& served,
                                const std::map<listen_point, const listener*>& owners);
  std::vector<listen_point> points_for(const host_certificate& further, int port) const;
  bool present(const listen_point& where, const termination& tls_termination,
               const host_certificate& offered);
  std::string held_certificate(const std::string& stem) const;
  std::pair<std::string, std::string> last_certificate(const listen_point& where) const;

  const observed_usage& held_;
  const names& naming_;
  const oci::limits& limits_;
  std::set<int> passed_;
  /// The listeners that have yet to ask. No new one gets the room that they are served with now.
  std::map<listen_point, served_listener> waiting_;
  /// The Gateways and ListenerSets that ask for each port, by UID.
  std::map<int, std::set<std::string>> owners_;
  port_plans ports_;
  /// Some may belong to listeners that were then refused.
  oci::by_name<oci::certificate> bundles_;
};

} // namespace troupe::rules
