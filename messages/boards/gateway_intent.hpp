#pragma once

#include "messages/boards/edge_settings.hpp"
#include "messages/boards/report.hpp"
#include "messages/kinds/gateway.hpp"
#include "messages/kinds/parent_ref.hpp"
#include "messages/oci/configuration.hpp"

namespace troupe {

/// The certificate to present for some of a listener's hosts.
struct host_certificate {
  std::string hostname;
  /// The Secret that it comes from; or else its id in the Certificates service.
  object_key secret_key;
  std::string id;
  /// The keys are unset if the Secret is of no use now. What OCI already holds from it then goes on
  /// serving.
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
  /// The authorities to check clients against, in PEM, or empty if they are not asked for a
  /// certificate.
  std::string client_authorities;
  /// A client gets in even with no valid certificate.
  bool admits_any_client = false;
  /// The first certificate is of no use, but the listener has been serving. It keeps the one that
  /// OCI presents for it, whichever Secret that came from.
  bool keeps_last_certificate = false;

  bool operator==(const termination&) const = default;
};

/// What one Gateway wants of one load balancer.
struct gateway_intent : object_report {
  static constexpr kind type{"GatewayIntent"};

  enum class action : std::uint8_t {
    serve,
    /// Remove what was made for this Gateway.
    leave,
    /// Delete the load balancer if it is this Gateway's alone, and otherwise leave it.
    destroy,
  };

  static object_key key_of(const object_key& gateway_key, const std::string& load_balancer_id) {
    return {to_string(gateway_key), load_balancer_id};
  }

  std::vector<std::string> index_keys() const override {
    return {gateway::claiming(load_balancer_id)};
  }

  /// The index keys of the routes that may attach to it.
  std::vector<std::string> route_index_keys() const {
    std::vector all{under_gateway(gateway_key())};
    for (const auto& [key, generation] : listener_sets)
      all.push_back(under_listener_set(key));
    return all;
  }

  const object_key& gateway_key() const { return source.id.key; }

  /// A network load balancer can have none.
  bool wants_firewall() const {
    return traffic.waf_policy_id && balancer_of(load_balancer_id) != balancer::network;
  }

  std::string load_balancer_id;
  action wants = action::serve;
  /// The user has said to take the load balancer from whichever cluster holds it.
  bool is_claiming = false;
  /// The load balancer was created for this Gateway.
  bool is_creator = false;
  /// And the Gateway's status has no address yet, so it has no clients to lose.
  bool is_unannounced = false;
  /// The listeners that Troupe can serve: the Gateway's own, and then its ListenerSets', by
  /// precedence.
  std::vector<listener> listeners;
  std::map<listen_point, termination> terminations;
  /// What to show to the backends that are reached over TLS. It has no hostname.
  std::optional<host_certificate> client_certificate;
  /// The generation of each of those sets.
  std::map<object_key, std::int64_t> listener_sets;
  traffic_settings traffic;
  name_aliases aliases;
  std::optional<int> minimum_mbps;
  std::optional<int> maximum_mbps;
  std::optional<oci::security_groups> groups;
  std::optional<oci::ip_mode> addressing;
  std::optional<oci::delete_protection> protection;
  /// It is unset while the Gateway's config is not known, or is for another load balancer.
  std::optional<edge_settings> edge;
  edge_places recorded_edge;

  bool operator==(const gateway_intent&) const = default;
};

} // namespace troupe
