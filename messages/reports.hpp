#pragma once

// What the Gateway API's actors tell one another. Intents and reports flow towards the
// load-balancer actor, and `outcomes.hpp` has what flows back.

#include "messages/backend_policy.hpp"
#include "messages/leadership.hpp"
#include "messages/rejection.hpp"
#include "messages/time.hpp"

namespace troupe {

/// When a report was made. Reports that differ only in this are equal, so the first one stands.
struct report_time {
  instant at;

  bool operator==(const report_time& /*other*/) const { return true; }
};

/// The certificate to present for some of a listener's hosts.
struct host_certificate {
  std::string hostname;
  /// The Secret that it comes from; or else its id in the Certificates service.
  object_key secret_key;
  std::string id;
  /// Unset if the Secret is of no use now. What OCI already holds from it then goes on serving.
  std::optional<key_pair> keys;

  bool operator==(const host_certificate&) const = default;
};

/// How an HTTPS listener ends TLS.
struct termination {
  /// The first is for the listener's own hostname.
  std::vector<host_certificate> certificates;
  /// Each of these three is empty if the listener's options leave it open.
  std::string protocol;
  std::set<std::string> versions;
  std::string cipher_suite;
  /// In PEM. Empty if clients are not asked for a certificate.
  std::string client_authorities;
  /// The first certificate is of no use, but the listener has been serving. It keeps the one that
  /// OCI presents for it, whichever Secret that came from.
  bool keeps_last_certificate = false;

  bool operator==(const termination&) const = default;
};

/// What one Gateway wants of one load balancer.
struct gateway_intent : object {
  static constexpr kind type{"GatewayIntent"};

  enum class wish : std::uint8_t {
    serve,
    /// Remove what was made for this Gateway.
    leave,
    /// Delete the load balancer if it is this Gateway's alone, and otherwise leave it.
    destroy,
  };

  static object_key key_of(const object_key& gateway_key, const std::string& load_balancer_id) {
    return {to_string(gateway_key), load_balancer_id};
  }

  std::vector<std::string> index_terms() const override {
    return {gateway::claiming(load_balancer_id)};
  }

  /// The index terms of the routes that may attach to it.
  std::vector<std::string> route_terms() const {
    std::vector all{under_gateway(gateway_key)};
    for (const auto& [key, generation] : listener_sets)
      all.push_back(under_listener_set(key));
    return all;
  }

  object_key gateway_key;
  std::string load_balancer_id;
  wish wants = wish::serve;
  /// The user has said to take the load balancer from whichever cluster holds it.
  bool is_claiming = false;
  /// Only those that Troupe can serve: its own, and then its ListenerSets', by precedence.
  std::vector<listener> listeners;
  std::map<listen_point, termination> terminations;
  /// The generation of each of those sets.
  std::map<object_key, std::int64_t> listener_sets;
  serving_terms terms;
  inheritance inherited;
  std::optional<int> minimum_mbps;
  std::optional<int> maximum_mbps;
  std::optional<oci::security_groups> groups;

  bool operator==(const gateway_intent&) const = default;
};

struct service_port {
  object_key service;
  int port = 0;
  bool is_udp = false;

  port_key key() const { return {port, is_udp}; }

  auto operator<=>(const service_port&) const = default;
};

/// What a BackendTLSPolicy asks of OCI.
struct backend_trust {
  /// In PEM.
  std::string authorities;
  /// All but the certificate's name.
  oci::tls_settings settings;

  bool operator==(const backend_trust&) const = default;
};

/// What a BackendTLSPolicy asks of the fallback proxy.
struct proxy_trust {
  /// In PEM.
  std::string authorities;
  /// To send as SNI, and to expect in the certificate. Empty for neither, as with OCI.
  std::string hostname;

  auto operator<=>(const proxy_trust&) const = default;
};

struct backend_tls_report : object {
  static constexpr kind type{"BackendTLSReport"};

  /// Each is unset if the policy is not valid there.
  std::optional<backend_trust> trust;
  std::optional<proxy_trust> trust_for_proxy;

  bool operator==(const backend_tls_report&) const = default;
};

struct weighted_backend {
  service_port target;
  int weight = 1;
  /// Its reference is broken, so its share goes to the others.
  bool is_left_out = false;

  bool operator==(const weighted_backend&) const = default;
};

/// What one backend set is made of.
struct backend_group {
  /// Each has a weight above 0, and at least one is not left out.
  std::vector<weighted_backend> members;
  /// Null for plaintext.
  shared<backend_trust> tls;
  /// For several members: the route's name, a space, and what tells this rule's set from all
  /// others, whatever the weights.
  std::string identity;
  /// The pods' TCP port that OCI is to check. 0 checks the one that traffic goes to.
  int health_check_port = 0;

  bool operator==(const backend_group&) const = default;
};

/// A Service port, and how the fallback proxy speaks to it.
struct upstream {
  service_port target;
  bool speaks_http2 = false;
  std::optional<proxy_trust> tls;

  auto operator<=>(const upstream&) const = default;
};

struct proxy_backend {
  /// Unset if its reference is broken, so that its share gets 500.
  std::optional<upstream> destination;
  /// Above 0.
  int weight = 1;
  /// They follow the rule's own. May be null.
  boxed<header_modifiers> headers;

  bool operator==(const proxy_backend&) const = default;
};

/// A rule as the fallback proxy serves it. With neither a redirect nor a backend it gets 500.
struct proxy_rule {
  /// May be null.
  boxed<rule_filters> filters;
  std::vector<proxy_backend> backends;
  /// Those that it can test, and OCI cannot.
  std::vector<route_match> further_matches;
  /// Why OCI cannot serve the rule exactly. Empty if it can.
  std::string why_needed;
  /// Why only OCI can, if that is so.
  std::string handicap;

  bool operator==(const proxy_rule&) const = default;
};

struct resolved_rule {
  /// Only those that OCI can express.
  std::vector<route_match> matches;
  /// With neither of these two the rule fails closed: its requests get an error, and reach no other
  /// route.
  std::optional<backend_group> backends;
  std::optional<redirect> redirection;
  std::set<header_edit> header_edits;
  std::string why_closed;
  /// The matches that OCI cannot express, and that therefore take no request.
  std::vector<route_match> dropped_matches;
  /// Null if no fallback proxy is installed, and for streams.
  boxed<proxy_rule> proxied;

  bool operator==(const resolved_rule&) const = default;
};

/// A route with its backends checked. It says nothing of listeners, so it stays true when a
/// Gateway changes; and nothing of addresses, so it stays true when pods do.
struct route_report : object {
  static constexpr kind type{"RouteReport"};

  /// One board holds the reports of all kinds of route.
  static object_key key_of(const route_id& id) {
    if (id.kind == http_route::type.name)
      return id.key;
    return {id.key.ns, id.key.name + ":" + std::string{id.kind}};
  }

  std::vector<std::string> index_terms() const override {
    auto terms = parent_terms(parents, meta.key.ns);
    for (const auto& key : services)
      terms.push_back(concerning_service(key));
    return terms;
  }

  /// The Services whose endpoints it sends requests to.
  std::set<object_key> services_in_use() const;

  route_id id;
  std::vector<parent_ref> parents;
  std::vector<std::string> hostnames;
  string_map namespace_labels;
  std::vector<resolved_rule> rules;
  /// For policies, to know whom they affect: each Service that it may name, and its Gateways.
  std::set<object_key> services;
  std::map<object_key, balancer> gateways;
  report_time made;

  bool operator==(const route_report&) const = default;
};

/// For backends that are not Pods, and so do not come and go with a rollout.
inline constexpr duration no_stop = duration::max();

/// A Service's endpoints, and how OCI is to treat them.
struct service_report : object {
  static constexpr kind type{"ServiceReport"};

  /// Those to send to, by the Service's port. A port whose endpoints are not known has no entry.
  std::map<port_key, std::set<oci::backend>> ready;
  /// Those that are terminating, and are to get nothing new.
  std::map<port_key, std::set<oci::backend>> leaving;
  /// The address of each Pod that waits for its readiness gate, by the Pod's UID.
  string_map gated_pods;
  /// Some gated Pod has yet to pass its gate, even if its containers are not ready.
  bool has_starting_pods = false;
  /// For the ports that have a BackendPolicy.
  std::map<port_key, backend_tuning> tuning;
  std::map<port_key, int> node_ports;
  /// The nodes that answer on those, if not all do.
  std::optional<std::set<std::string>> serving_nodes;
  /// The least time that any backend goes on serving once it is told to stop, or 0 if a Pod lacks
  /// the gate. A port with no backend to judge by has no entry.
  std::map<port_key, duration> stop_delays;
  /// For the ports whose BackendPolicy has one.
  std::map<port_key, placement_mode> placements;
  bool publishes_unready_pods = false;
  report_time made;

  bool operator==(const service_report&) const = default;
};

/// What a Gateway's actor has found out about one listener, be it its own or a ListenerSet's.
struct listener_verdict {
  enum class presence : std::uint8_t { unknown, pending, live };

  std::optional<rejection> refusal;
  std::optional<rejection> conflict;
  std::optional<rejection> broken_reference;
  /// Another HTTPS listener on its port takes some of the same hosts.
  bool overlaps = false;
  /// It is accepted, but has no certificate to present.
  bool lacks_certificate = false;
  /// As in `termination`.
  bool keeps_last_certificate = false;
  /// It is `unknown` while the load-balancer actor has not answered.
  presence in_cloud = presence::pending;
  /// What is of no effect in its spec, and what OCI has no room for.
  std::string remark;
  std::string shortfall;

  bool operator==(const listener_verdict&) const = default;
};

/// What a Gateway's actor has to tell a ListenerSet that names it.
struct listener_set_report : object {
  static constexpr kind type{"ListenerSetReport"};

  static object_key key_of(const object_key& set_key, const object_key& gateway_key) {
    return {to_string(set_key), to_string(gateway_key)};
  }

  std::optional<rejection> refusal;
  /// One for each of the set's listeners, unless the Gateway does not allow the set.
  std::vector<listener_verdict> listeners;

  bool operator==(const listener_set_report&) const = default;
};

} // namespace troupe
