#pragma once

// Whether the fallback proxy can take what OCI serves now, so that a move fails no request.

#include "actors/rules/observed/comparison.hpp"
#include "actors/rules/place/placement.hpp"

namespace troupe::rules {

/// Whether the route is in the proxy's table.
bool is_for_proxy(const placed_route& route);

bool is_loaded(const placed_route& route, const generations& loaded);

class proxy_readiness {
public:
  /// The arguments must outlive this object.
  proxy_readiness(const oci::configuration& observed, const placement& placed,
                  const backend_supply& supply, const names& naming);

  /// The proxy has the route, and reaches whichever of its Services OCI serves now.
  bool can_take(const placed_route& route) const;

  /// Whether OCI sends some of the route's requests straight to that set, and they may arrive.
  bool is_served_directly(const route_tag& route, const std::string& set_name) const;

  /// The routes that OCI serves, and that would fail on the proxy, or might.
  const std::set<route_tag>& routes_at_stake() const { return at_stake_; }

  /// The routes that keep the rules that they have, since the way to what is wanted would send the
  /// proxy requests that are at stake.
  std::set<route_tag> routes_to_hold(const comparison& state) const;

  /// The routes that give up a set for the proxy, and that wait for no other set.
  std::set<route_tag> routes_leaving(const comparison& state) const;

  /// The names of the listeners that redirect for a rule which the proxy is to serve, but cannot
  /// yet.
  const std::set<std::string>& listeners_to_keep_redirecting() const { return redirecting_; }

  /// Whether one of those listeners gets some of the route's requests.
  bool meets_kept_redirect(const placed_route& route) const;

private:
  /// A route's rules in all policies.
  struct footprint {
    std::set<std::string> conditions;
    /// The conditions, and the sets, of the rules that lead to backends.
    std::set<std::string> direct;
    std::set<std::string> sets;
  };
  using footprints = std::map<route_tag, footprint>;

  bool would_move_to_proxy(const placed_route& route, const comparison& state,
                           const footprints& wanted) const;
  std::set<std::string> redirecting_listeners_of(const placed_route& route) const;
  bool may_keep_old_rules(const placed_route& route) const;
  bool bypasses_tls_policy(const route_tag& route, const lowered_rule& rule) const;
  footprints footprints_in(const oci::configuration& config) const;

  const oci::configuration& observed_;
  const placement& placed_;
  const backend_supply& supply_;
  const names& naming_;
  footprints present_;
  oci_listener_map oci_listeners_;
  std::set<route_tag> at_stake_;
  std::set<std::string> redirecting_;
};

} // namespace troupe::rules
