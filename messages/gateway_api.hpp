#pragma once

// The parts of the Gateway API's kinds that Troupe reads and writes, with defaults filled in.

#include "messages/filters.hpp"
#include "messages/gateway_config.hpp"

namespace troupe {

inline constexpr std::string_view gateway_group = "gateway.networking.k8s.io";
inline constexpr std::string_view gateway_api_version = "gateway.networking.k8s.io/v1";

struct group_kind {
  std::string group;
  std::string kind;

  bool operator==(const group_kind&) const = default;
};

struct object_ref {
  group_kind type;
  object_key key;

  bool operator==(const object_ref&) const = default;
};

struct gateway_class : object {
  static constexpr kind type{"GatewayClass", gateway_api_version, "gatewayclasses", false};

  std::string controller_name;
  std::optional<object_ref> parameters;
  std::vector<condition> conditions;
  std::vector<std::string> supported_features;

  bool operator==(const gateway_class&) const = default;
};

// -- Gateway --------------------------------------------------------------------------------------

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
  /// Its `frontendValidation`, which the CRDs had until v1.4 moved it to the Gateway.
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
  /// Empty matches every host.
  std::string hostname;
  int port = 0;
  std::string protocol;
  namespace_filter routes_from;
  /// Empty allows whatever suits the protocol.
  std::vector<group_kind> route_kinds;
  listener_tls tls;
  /// The ListenerSet that it belongs to. Unset for a Gateway's own.
  std::optional<object_key> set;
  /// What its Gateway's class gives it. It is set by `on_balancer`, since no object says so.
  balancer served_by = balancer::load_balancer;

  listen_point point() const { return {port, hostname, protocol == "UDP"}; }

  bool operator==(const listener&) const = default;
};

struct listener_status {
  std::string name;
  std::vector<group_kind> supported_kinds;
  int attached_routes = 0;
  std::vector<condition> conditions;

  bool operator==(const listener_status&) const = default;
};

struct gateway_status {
  std::vector<std::string> addresses;
  std::vector<condition> conditions;
  std::vector<listener_status> listeners;
  int attached_listener_sets = 0;

  bool operator==(const gateway_status&) const = default;
};

struct requested_address {
  std::string type;
  /// Empty leaves the choice to OCI.
  std::string value;
};

/// What clients' certificates are checked against. With no authorities, they are not asked for.
struct client_validation {
  std::vector<object_ref> authorities;
  bool allows_insecure_fallback = false;
};

/// The OCID of a load balancer that another cluster holds, to take it; or `none`, to make another.
inline const std::string claim_annotation = "oke-gateway-api.jenyay.io/claim";
/// The OCIDs of load balancers that the Gateway has moved away from, to let them go.
inline const std::string release_annotation = "oke-gateway-api.jenyay.io/release";

struct gateway : object {
  static constexpr kind type{"Gateway", gateway_api_version, "gateways"};

  static std::string of_class(const std::string& name) { return index_term("class", name); }
  static std::string claiming(const std::string& load_balancer_id) {
    return index_term("load-balancer", load_balancer_id);
  }

  std::vector<std::string> index_terms() const override {
    std::vector terms{of_class(class_name)};
    if (record)
      for (const auto& claim : record->claims())
        terms.push_back(claiming(claim.id));
    return terms;
  }

  std::string class_name;
  std::vector<listener> listeners;
  std::optional<object_ref> parameters;
  std::vector<requested_address> addresses;
  namespace_filter listener_sets_from{namespace_filter::choice::none};
  client_validation usual_validation;
  std::map<int, client_validation> validation_by_port;
  /// It has labels or annotations for the objects that are made for it. Troupe makes none.
  bool labels_infrastructure = false;
  /// Fields of the spec that are set and that Troupe cannot honour.
  std::vector<std::string> unsupported_fields;

  /// Those of Troupe's group that users write.
  string_map annotations;
  std::optional<load_balancer_record> record;
  /// The annotation, if it has another UID than the Gateway's, as after a restore.
  std::optional<load_balancer_record> copied_record;
  gateway_status status;

  /// Empty if it is not set.
  std::string annotation(const std::string& key) const {
    const auto found = annotations.find(key);
    return found == annotations.end() ? "" : found->second;
  }
};

inline std::string under_gateway(const object_key& gateway_key) {
  return index_term("gateway", to_string(gateway_key));
}

inline std::string under_listener_set(const object_key& set_key) {
  return index_term("listener-set", to_string(set_key));
}

struct listener_set_status {
  std::vector<condition> conditions;
  std::vector<listener_status> listeners;

  bool operator==(const listener_set_status&) const = default;
};

struct listener_set : object {
  static constexpr kind type{"ListenerSet", gateway_api_version, "listenersets"};

  std::vector<std::string> index_terms() const override { return {under_gateway(gateway_key)}; }

  /// Empty if its parent is not a Gateway.
  object_key gateway_key;
  std::vector<listener> listeners;
  listener_set_status status;
};

// -- Routes ---------------------------------------------------------------------------------------

struct parent_ref {
  group_kind type{std::string{gateway_group}, "Gateway"};
  /// As written, so empty stands for the route's own namespace.
  object_key key;
  std::string section_name;
  std::optional<int> port;

  bool is_gateway() const { return type.group == gateway_group && type.kind == "Gateway"; }
  bool is_listener_set() const { return type.group == gateway_group && type.kind == "ListenerSet"; }
  object_key resolved_from(const std::string& route_ns) const {
    return {key.ns.empty() ? route_ns : key.ns, key.name};
  }

  bool operator==(const parent_ref&) const = default;
};

enum class match_type : std::uint8_t {
  exact,
  /// Of whole path segments.
  prefix,
  regular_expression,
  /// What a regular expression, or a gRPC method match, may come down to.
  starts_with,
  ends_with,
};

struct value_match {
  std::string name;
  std::string value;
  match_type type = match_type::exact;

  bool operator==(const value_match&) const = default;
};

struct route_match {
  std::string path = "/";
  match_type path_type = match_type::prefix;
  std::vector<value_match> headers;
  std::vector<value_match> query;
  std::string method;

  bool operator==(const route_match&) const = default;
};

struct backend_ref {
  object_ref target;
  std::optional<int> port;
  int weight = 1;
  /// Null if it has no filter.
  boxed<header_modifiers> headers;
};

struct route_rule {
  /// Never empty.
  std::vector<route_match> matches{route_match{}};
  std::vector<backend_ref> backends;
  /// Fields of the rule that are set and that OCI cannot honour, such as `filters[0]`.
  std::vector<std::string> unsupported_fields;
  std::vector<header_edit> header_edits;
  std::optional<redirect> redirection;
  std::string name;
  /// Null if it has none, and no timeout.
  boxed<rule_filters> filters;
  /// The first field that the fallback proxy cannot honour either.
  std::string field_beyond_proxy;
};

/// An entry of a route's `status.parents`, or of a policy's `status.ancestors`.
struct parent_status {
  parent_ref parent;
  std::string controller_name;
  std::vector<condition> conditions;
  /// The entry as it was read, if it has fields unknown to Troupe. Another controller's is written
  /// back from this, so that they survive.
  std::string verbatim;
};

inline std::vector<std::string> parent_terms(const std::vector<parent_ref>& parents,
                                             const std::string& route_ns) {
  std::vector<std::string> terms;
  for (const auto& parent : parents) {
    if (parent.is_gateway())
      terms.push_back(under_gateway(parent.resolved_from(route_ns)));
    else if (parent.is_listener_set())
      terms.push_back(under_listener_set(parent.resolved_from(route_ns)));
  }
  return terms;
}

inline std::string concerning_service(const object_key& service_key) {
  return index_term("service", to_string(service_key));
}

/// Routes of different kinds may have the same name.
struct route_id {
  std::string_view kind;
  object_key key;

  /// It carries connections or datagrams, not requests.
  bool is_stream() const { return kind != "HTTPRoute" && kind != "GRPCRoute"; }

  auto operator<=>(const route_id&) const = default;
};

/// What every kind of route is decoded to.
struct route : object {
  virtual const kind& route_kind() const = 0;
  route_id id() const { return {route_kind().name, meta.key}; }

  std::vector<std::string> index_terms() const override {
    auto terms = parent_terms(parents, meta.key.ns);
    for (const auto& rule : rules)
      for (const auto& ref : rule.backends)
        terms.push_back(concerning_service(ref.target.key));
    return terms;
  }

  std::vector<parent_ref> parents;
  std::vector<std::string> hostnames;
  std::vector<route_rule> rules;
  std::vector<parent_status> status;
  /// As its annotation has it.
  std::string health_check_port;
};

struct http_route : route {
  static constexpr kind type{"HTTPRoute", gateway_api_version, "httproutes"};

  const kind& route_kind() const override { return type; }
};

/// Its method matches are decoded to the paths that they stand for.
struct grpc_route : route {
  static constexpr kind type{"GRPCRoute", gateway_api_version, "grpcroutes"};

  const kind& route_kind() const override { return type; }
};

struct tcp_route : route {
  static constexpr kind type{"TCPRoute", gateway_api_version, "tcproutes"};

  const kind& route_kind() const override { return type; }
};

struct udp_route : route {
  static constexpr kind type{"UDPRoute", gateway_api_version, "udproutes"};

  const kind& route_kind() const override { return type; }
};

struct tls_route : route {
  static constexpr kind type{"TLSRoute", gateway_api_version, "tlsroutes"};

  const kind& route_kind() const override { return type; }
};

/// Calls `visit.template operator()<Route>()` for each kind of route.
template <class Visit>
void for_each_route_kind(Visit visit) {
  visit.template operator()<http_route>();
  visit.template operator()<grpc_route>();
  visit.template operator()<tcp_route>();
  visit.template operator()<udp_route>();
  visit.template operator()<tls_route>();
}

// -- Grants and policies --------------------------------------------------------------------------

struct reference_grant : object {
  // Every release of the CRDs serves v1beta1; only the newest serve v1.
  static constexpr kind type{"ReferenceGrant", "gateway.networking.k8s.io/v1beta1",
                             "referencegrants"};

  struct source {
    group_kind type;
    std::string ns;
  };

  struct target {
    group_kind type;
    /// Empty grants every object of the kind.
    std::string name;
  };

  static std::string in_namespace(const std::string& ns) { return index_term("namespace", ns); }
  std::vector<std::string> index_terms() const override { return {in_namespace(meta.key.ns)}; }

  std::vector<source> from;
  std::vector<target> to;
};

/// What the kinds of policy that attach to Services have in common.
struct service_policy : object {
  /// A Service, or one port of it by name.
  struct target {
    object_key service;
    std::string section_name;

    bool operator==(const target&) const = default;
  };

  std::vector<std::string> index_terms() const override {
    std::vector<std::string> terms;
    terms.reserve(targets.size());
    for (const auto& each : targets)
      terms.push_back(concerning_service(each.service));
    return terms;
  }

  /// Those of other kinds are left out.
  std::vector<target> targets;
  std::vector<parent_status> status;
};

struct backend_tls_policy : service_policy {
  static constexpr kind type{"BackendTLSPolicy", gateway_api_version, "backendtlspolicies"};

  std::vector<object_ref> authorities;
  std::string hostname;
  string_map options;
  /// Fields of the spec that are set and that Troupe cannot honour.
  std::vector<std::string> unsupported_fields;
};

} // namespace troupe
