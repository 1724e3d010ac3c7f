#pragma once

// An OCI listener has one certificate, and its rule set acts on all of its requests. So a port has
// one listener with no hostname, and one more for each host that needs something else. They all
// share the port's routing policy. These are not a Gateway's listeners, which are `listener`s.

#include "actors/rules/observed/names.hpp"

namespace troupe::rules {

struct oci_listener {
  std::string protocol{oci::http_protocol};
  std::optional<oci::tls_settings> tls;
  oci::listener_rules rules;
  /// The listener's own set, if it carries streams.
  std::string backend_set;
  oci::idle_timeouts idle;
  /// The names of other people's rule sets on it, which are no part of `rules`.
  std::set<std::string> foreign_rule_sets;
  /// The version of the PROXY protocol that someone has turned on, if it carries streams.
  int proxy_protocol = 0;

  bool operator==(const oci_listener&) const = default;
};

/// A request meets the `most_specific` for its port and host.
using oci_listener_map = std::map<listen_point, oci_listener>;

/// Whether the listener sends everything to the fallback proxy, as one that came with the load
/// balancer does until it is given its port's policy.
bool awaits_routing_policy(const oci::listener& listener, const oci::configuration& config,
                           const names& naming);

/// Our listeners that route by their port's policy, await it, or need none. The header for the
/// fallback proxy and the raised header limit are no part of an OCI listener, since neither sets
/// one host apart.
oci_listener_map oci_listeners_in(const oci::configuration& config, const names& naming);

/// What the listener's own rule set holds, which has its name.
oci::listener_rules rules_of(const oci::listener& listener, const oci::configuration& config);

/// What the port's `policy_rule_set` does for every client. It is empty if some listener lacks
/// that.
oci::listener_rules policy_rules_on(int port, const oci::configuration& config,
                                    const names& naming);

/// The ports on which someone has given a listener an ALLOW rule. A second would widen that.
std::set<int> ports_with_allow_rules(const oci::configuration& config, const names& naming);

/// The ports on which someone has given a host's listener rules that the port's own one lacks.
std::set<int> ports_with_host_rules(const oci_listener_map& oci_listeners);

/// Whether `one` has every rule and rule set that someone has given `other`.
bool has_hand_rules_of(const oci_listener& one, const oci_listener& other);

/// The listener's idle timeout, with OCI's default filled in.
int idle_seconds_of(const oci_listener& listener);

/// Whether `wide` does all that `narrow` does.
bool includes(const oci::listener_rules& wide, const oci::listener_rules& narrow);

/// Whether clients meet the same TLS at both, a certificate's renewal aside.
bool end_tls_alike(const oci_listener& one, const oci_listener& other);

/// Whether clients meet the same TLS and the same rules at both.
bool serve_alike(const oci_listener& one, const oci_listener& other);

} // namespace troupe::rules
