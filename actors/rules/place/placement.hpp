#pragma once

#include "actors/rules/observed/fallback_stage.hpp"
#include "actors/rules/observed/marks.hpp"
#include "actors/rules/observed/oci_listeners.hpp"
#include "actors/rules/observed/rollout_safety.hpp"
#include "actors/rules/table/rank.hpp"
#include "messages/base/rejection.hpp"
#include "messages/proxy/passed_port.hpp"

namespace troupe::rules {

struct placed_route {
  shared<route_report> report;
  route_tag tag;
  /// As `route_outcome::parents`.
  generations parents;
  /// What its rules add to each port's policy.
  std::map<int, oci::policy_size> sizes;
  std::set<listen_point> hosts;
  /// The listeners that take it.
  std::set<listen_point> listeners;
  /// The backend sets that it needs, by name.
  std::map<std::string, backend_group> sets;
  /// The limit that keeps it out, if one does.
  std::optional<reason> rejected;
  /// Though it is rejected, OCI keeps the rules that it has for it.
  bool keeps_old_rules = false;
  /// Why one of the route's rules fails closed on some listener, if any does.
  std::optional<reason> suspension;
  /// Why the fallback proxy serves each of these rules, by its index.
  std::map<std::size_t, boxed<reason>> proxied_rules;
  /// The rules that the proxy serves only until OCI finds their sets healthy, or a rollout ends.
  std::set<std::size_t> probed_rules;
  /// The other routes whose guards take some of its requests.
  std::set<route_tag> guarded_by;
  /// The most cautious of its Gateways'.
  placement_mode mode = placement_mode::direct;
  /// It is a TCP or TLS route that the proxy carries, or is about to.
  bool is_proxied_stream = false;
  /// A port that cannot serve it until that is passed through, or 0.
  int awaited_port = 0;
  /// The names of the certificates that its Gateways show to its backends. That of a Secret which
  /// is of no use is empty.
  std::set<std::string> client_certificates;

  /// What the proxy holds once it enforces the policies of the route and of its listeners.
  generations policy_receipts;
  /// Those of them that cover some rule, and the ones among those that OCI does not enforce.
  policy_list policies;
  policy_list policies_beyond_oci;
  /// A rule of it is on the proxy so that no request gets round another rule's policy.
  bool guards_a_policy = false;

  /// OCI must not go on sending its requests to their backends, even if the proxy cannot take them.
  bool must_leave_oci() const {
    return std::ranges::any_of(policies_beyond_oci, &policy_report::checks_clients);
  }

  /// For the policies of each entry or listener.
  void note_policies(const policy_list& covering, const policy_list& beyond_oci);

  /// For each listener that takes it.
  void attach_to(const served_listener& served, const names& naming);

  /// No port that it asks for takes its kind.
  bool is_turned_away() const { return sizes.empty(); }

  /// Whether that set is a probed rule's.
  bool probes(const std::string& set_name, const names& naming) const {
    return std::ranges::any_of(probed_rules, [&](std::size_t index) {
      return naming.backend_set(report->rules[index].backends.value()) == set_name;
    });
  }

  bool operator==(const placed_route&) const = default;
};

/// A route that shares another's set, since one has a port for TCP and the other for UDP.
struct tcp_udp_pair {
  route_tag route;
  backend_group own;

  bool operator==(const tcp_udp_pair&) const = default;
};

/// A port that OCI is to pass through to the fallback proxy, or has yet to stop passing.
struct pass_through {
  enum class step : std::uint8_t {
    /// OCI still ends it. Its rules move to the proxy, and a probe shows whether OCI reaches that.
    preparing,
    passed,
    /// OCI is to end it again. Until it does, the port's set follows the proxy's pods.
    leaving,
  };

  step at = step::preparing;
  passed_port wanted;
  passed_port granted;
  /// Those of the wanted certificates, as far as they are known.
  keyring keys;
  /// OCI is to have the port's backend set, and so to check the proxy there.
  bool has_set = true;
  /// The set may have the proxy's pods. A backend that has failed its checks is reported healthy
  /// some checks before it takes traffic again, so OCI must not check a port that the proxy has yet
  /// to open.
  bool is_open = true;
  /// The proxy has no pod, or none that OCI finds healthy on this port, and OCI serves none of the
  /// port's routes in another way.
  bool is_down = false;
  /// The port of the probe's own listener, or 0 if a routing rule is the probe.
  int probe_port = 0;

  bool operator==(const pass_through&) const = default;
};

/// The TrafficPolicies that OCI enforces on all of a port, and the rules by which it does.
struct oci_policies {
  policy_list policies;
  oci::listener_rules rules;

  bool operator==(const oci_policies&) const = default;
};

/// The part of a placement that OCI's limits keep small, however many routes there are.
struct placement_outline {
  /// The sets of the admitted routes.
  std::map<std::string, backend_group> sets;
  /// The newer route of each pair, by the name of the set that they share.
  std::map<std::string, tcp_udp_pair> tcp_udp_pairs;
  /// The routes that keep their old rules.
  std::set<route_tag> kept_routes;
  oci_listener_map oci_listeners;
  std::map<int, oci_policies> policies_on_oci;
  /// What the proxy holds once it enforces the policies of the listeners that lead to it.
  generations policy_receipts;
  /// The name of each of their virtual hostnames.
  string_map hostname_names;
  /// The certificates that the OCI listeners present.
  oci::by_name<oci::certificate> certificates;
  std::map<listen_point, std::string> warnings;
  /// For each Gateway, why it cannot have certain listeners.
  std::map<object_key, std::map<listen_point, rejection>> rejected_listeners;
  fallback_stage stage = fallback_stage::off;
  /// The default set has the proxy, and OCI has yet to find it healthy.
  bool is_on_trial = false;
  /// Some rule is at risk on OCI only because the proxy's checks are not known.
  bool awaits_proxy_check = false;
  /// The marks, if the listeners are to set the fallback proxy's header.
  std::optional<marks> listener_marks;
  /// Why the proxy cannot be turned on until someone acts. Empty if it is only a matter of time.
  std::string why_proxy_is_off;
  /// For each port, the hostnames whose requests a rule for any host could take; see
  /// host_guards.hpp.
  std::map<int, std::set<std::string>> guarded_hostnames;
  std::map<int, pass_through> pass_throughs;
  /// Why each of these ports is not passed through, though it should be.
  std::map<int, std::string> obstacles;
  /// The listeners that are not served as they ask until their port is passed through.
  std::set<listen_point> waiting_listeners;

  bool is_at(pass_through::step step, int port) const {
    const auto* const found = find_or_null(pass_throughs, port);
    return found != nullptr && found->at == step;
  }

  bool is_passed(int port) const { return is_at(pass_through::step::passed, port); }
  bool is_preparing(int port) const { return is_at(pass_through::step::preparing, port); }

  /// For what OCI cannot do on the port: the same reason, and what keeps the proxy from doing it.
  reason with_obstacle(reason why, int port) const {
    return obstacles.contains(port)
               ? reason{cause::port_stays_at_oci, {obstacles.at(port)}, {std::move(why)}}
               : why;
  }

  bool operator==(const placement_outline&) const = default;
};

struct placement : placement_outline {
  /// Without the entries of refused routes.
  std::map<int, route_table> tables;
  /// Without the fallback proxy: the matches that OCI cannot test, which only guards stand for.
  std::map<int, route_table> dropped;
  /// The routes, by their reports' keys.
  std::map<object_key, placed_route> routes;
  /// The Service ports in the proxy's table, and whether some rule that is placed there has each.
  std::map<service_port, bool> proxy_ports;
};

} // namespace troupe::rules
