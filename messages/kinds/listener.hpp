#pragma once

// A listener, as a Gateway and a ListenerSet both have it.

#include "messages/kinds/object_ref.hpp"
#include "messages/oci/balancer.hpp"

#include <optional>

namespace troupe {

struct label_requirement {
  enum class test : std::uint8_t { in, not_in, exists, does_not_exist, invalid };

  std::string key;
  test op = test::in;
  std::vector<std::string> values;

  bool operator==(const label_requirement&) const = default;
};

/// The namespaces from which routes or ListenerSets may attach.
struct namespace_filter {
  enum class choice : std::uint8_t { same, all, selected, none };

  choice from = choice::same;
  std::vector<label_requirement> selector;

  bool operator==(const namespace_filter&) const = default;
};

struct listener_tls {
  bool is_passthrough = false;
  std::vector<object_ref> certificates;
  string_map options;
  /// The listener's `frontendValidation`, which the CRDs had until v1.4 moved it to the Gateway.
  std::vector<object_ref> client_authorities;

  bool operator==(const listener_tls&) const = default;
};

/// A port, and the hosts on it that are meant. No two listeners that are served have the same.
struct listen_point {
  int port = 0;
  std::string hostname;
  bool is_udp = false;

  auto operator<=>(const listen_point&) const = default;
};

struct listener {
  std::string name;
  /// An empty hostname matches every host.
  std::string hostname;
  int port = 0;
  std::string protocol;
  namespace_filter routes_from;
  /// An empty list allows whichever kinds suit the protocol.
  std::vector<group_kind> route_kinds;
  listener_tls tls;
  /// It has `filters`, which Troupe does not run. They may be there to keep clients out.
  bool has_filters = false;
  /// The ListenerSet that it belongs to. Unset for a Gateway's own.
  std::optional<object_key> set;
  /// What its Gateway's class and config give it. These two are set by `on_balancer`, since no
  /// object says so.
  balancer served_by = balancer::load_balancer;
  bool can_pass_through = false;

  listen_point point() const { return {port, hostname, protocol == "UDP"}; }

  bool is_http() const { return protocol == "HTTP" || protocol == "HTTPS"; }
  /// Its clients begin with a TLS handshake, whose SNI can tell it from others on its port.
  bool has_sni() const { return protocol == "HTTPS" || protocol == "TLS"; }

  bool operator==(const listener&) const = default;
};

struct listener_status {
  std::string name;
  std::vector<group_kind> supported_kinds;
  int attached_routes = 0;
  std::vector<condition> conditions;

  bool operator==(const listener_status&) const = default;
};

/// For the `likeness` of a Gateway or a ListenerSet. Each new route changes these counts, which
/// must not wake all the others.
template <class Owner>
void forget_route_counts(Owner& owner) {
  for (auto& each : owner.status.listeners)
    each.attached_routes = 0;
}

} // namespace troupe
