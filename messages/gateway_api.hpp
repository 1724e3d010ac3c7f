#pragma once

// The parts of the Gateway API's kinds that Troupe reads and writes, with defaults filled in.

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
};

// -- Gateway --------------------------------------------------------------------------------------

struct label_requirement {
  enum class test : std::uint8_t { in, not_in, exists, does_not_exist, invalid };

  std::string key;
  test op = test::in;
  std::vector<std::string> values;

  bool operator==(const label_requirement&) const = default;
};

struct listener {
  enum class namespaces : std::uint8_t { same, all, selected, none };

  std::string name;
  /// Empty matches every host.
  std::string hostname;
  int port = 0;
  std::string protocol;
  namespaces routes_from = namespaces::same;
  std::vector<label_requirement> namespace_selector;
  /// Empty allows whatever suits the protocol.
  std::vector<group_kind> route_kinds;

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

  bool operator==(const gateway_status&) const = default;
};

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
  bool requests_addresses = false;
  /// It has labels or annotations for the objects that are made for it. Troupe makes none.
  bool labels_infrastructure = false;
  /// Fields of the spec that are set and that Troupe cannot honour.
  std::vector<std::string> unsupported_fields;

  std::optional<load_balancer_record> record;
  gateway_status status;
};

// -- Routes ---------------------------------------------------------------------------------------

struct parent_ref {
  group_kind type{std::string{gateway_group}, "Gateway"};
  /// As written, so empty stands for the route's own namespace.
  object_key key;
  std::string section_name;
  std::optional<int> port;

  bool is_gateway() const { return type.group == gateway_group && type.kind == "Gateway"; }
  object_key resolved_from(const std::string& route_ns) const {
    return {key.ns.empty() ? route_ns : key.ns, key.name};
  }

  bool operator==(const parent_ref&) const = default;
};

enum class match_type : std::uint8_t { exact, prefix, regular_expression };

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
};

struct route_rule {
  /// Never empty.
  std::vector<route_match> matches{route_match{}};
  std::vector<backend_ref> backends;
  /// Fields of the rule that are set and that Troupe cannot honour, such as `filters[0]`.
  std::vector<std::string> unsupported_fields;
};

struct parent_status {
  parent_ref parent;
  std::string controller_name;
  std::vector<condition> conditions;
  /// The entry as it was read. Another controller's is written back from this, so that fields
  /// unknown to Troupe survive.
  std::string verbatim;
};

inline std::string under_gateway(const object_key& gateway_key) {
  return index_term("gateway", to_string(gateway_key));
}

inline std::vector<std::string> parent_terms(const std::vector<parent_ref>& parents,
                                             const std::string& route_ns) {
  std::vector<std::string> terms;
  for (const auto& parent : parents)
    if (parent.is_gateway())
      terms.push_back(under_gateway(parent.resolved_from(route_ns)));
  return terms;
}

/// What every kind of route is decoded to.
struct route : object {
  std::vector<std::string> index_terms() const override {
    return parent_terms(parents, meta.key.ns);
  }

  std::vector<parent_ref> parents;
  std::vector<std::string> hostnames;
  std::vector<route_rule> rules;
  std::vector<parent_status> status;
};

struct http_route : route {
  static constexpr kind type{"HTTPRoute", gateway_api_version, "httproutes"};
};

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

} // namespace troupe
