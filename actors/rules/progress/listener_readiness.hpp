#pragma once

#include "actors/rules/observed/comparison.hpp"
#include "actors/rules/place/placement.hpp"

namespace troupe::rules {

using host_set = std::set<listen_point>;

/// A listener's own, and those of its further certificates.
host_set hosts_of(const gateway_intent& intent, const listen_point& point);

/// The wanted listeners that have a hostname, and the parts that only they need.
std::set<std::string> targets_of_hosts(const comparison& state);

/// Compares what hosts' requests meet in OCI with what they should.
class listener_readiness {
public:
  explicit listener_readiness(const comparison& state);

  bool is_listening(const host_set& hosts) const;

  /// Whether OCI has a listener of ours there, of whatever kind.
  bool has_port(int port) const { return observed_.contains({port}); }
  /// Whether a change to the listener's protocol option has yet to reach OCI.
  bool awaits_protocol(const gateway_intent& intent, const listen_point& point) const;
  /// Whether OCI does all that the route needs done before it is routed.
  bool serves(const placed_route& route) const;
  /// Whether the route needs a rule on a port where some listener has no routing policy yet.
  bool awaits_routing_policy(const placed_route& route) const;
  /// Whether some of its hosts are served with less TLS, or fewer header edits, than it needs.
  bool would_expose(const placed_route& route) const;
  /// Whether one of its listeners lacks a rule by which OCI is to enforce a policy.
  bool awaits_policy_rules(const placed_route& route) const;

  /// The wanted listeners that these hosts meet, and their parts.
  std::vector<std::string> targets_at(const host_set& hosts) const;
  /// The wanted listeners that these hosts and any narrower ones meet, and their parts.
  std::vector<std::string> targets_under(host_set hosts) const;

  /// The least idle timeout that the route's requests are to meet, if that is less than its own
  /// timeouts need.
  std::optional<int> timeout_that_cuts(const placed_route& route) const;

private:
  bool is_listening(const listen_point& point) const;
  bool lets_through(const listen_point& point) const;
  bool has_all_rules_under(const listen_point& wide) const;

  const comparison& state_;
  oci_listener_map wanted_;
  oci_listener_map observed_;
  bool are_as_wanted_ = wanted_ == observed_;
  std::set<int> ports_without_policy_;
  std::set<int> ports_awaiting_rules_;
};

} // namespace troupe::rules
