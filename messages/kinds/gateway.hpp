#pragma once

#include "messages/kinds/listener.hpp"
#include "messages/kinds/load_balancer_record.hpp"

namespace troupe {

struct gateway_status {
  std::vector<std::string> addresses;
  std::vector<condition> conditions;
  std::vector<listener_status> listeners;
  int attached_listener_sets = 0;

  bool operator==(const gateway_status&) const = default;
};

struct requested_address {
  std::string type;
  /// An empty value leaves the choice to OCI.
  std::string value;
  std::string routability;

  bool operator==(const requested_address&) const = default;
};

/// What clients' certificates are checked against. With no authorities, they are not asked for.
struct client_validation {
  std::vector<object_ref> authorities;
  bool allows_insecure_fallback = false;

  bool operator==(const client_validation&) const = default;
};

/// The OCID of a load balancer that another cluster holds, to take it; or `none`, to make another.
inline const std::string claim_annotation = "oke-gateway-api.jenyay.io/claim";
/// The OCIDs of load balancers that the Gateway has moved away from, to let them go.
inline const std::string release_annotation = "oke-gateway-api.jenyay.io/release";

struct gateway : object {
  static constexpr kind type{"Gateway", gateway_api_version, "gateways"};

  static std::string of_class(const std::string& name) { return index_key("class", name); }
  static std::string claiming(const std::string& load_balancer_id) {
    return index_key("load-balancer", load_balancer_id);
  }

  std::vector<std::string> index_keys() const override {
    std::vector lookups{of_class(class_name)};
    if (record)
      for (const auto& claim : record->claims())
        lookups.push_back(claiming(claim.id));
    return lookups;
  }

  std::string class_name;
  std::vector<listener> listeners;
  std::optional<object_ref> parameters;
  std::vector<requested_address> addresses;
  namespace_filter listener_sets_from{namespace_filter::choice::none};
  client_validation default_validation;
  std::map<int, client_validation> validation_by_port;
  /// The Secret with the certificate to show to backends.
  std::optional<object_ref> client_certificate;
  /// For the objects that are made for it.
  string_map infrastructure_labels;
  string_map infrastructure_annotations;
  /// Fields of the spec that are set and that Troupe cannot honour.
  std::vector<std::string> unsupported_fields;

  /// The annotations of Troupe's group that users write.
  string_map annotations;
  std::optional<load_balancer_record> record;
  /// The annotation, if it has another UID than the Gateway's, as after a restore.
  std::optional<load_balancer_record> copied_record;
  gateway_status status;

  bool labels_infrastructure() const {
    return !infrastructure_labels.empty() || !infrastructure_annotations.empty();
  }

  /// The annotation's value, or empty if it is not set.
  std::string annotation(const std::string& key) const { return find_or_empty(annotations, key); }

  static bool are_alike(const object& one, const object& other) {
    return are_equal_apart_from_version<gateway, forget_route_counts>(one, other);
  }

  bool operator==(const gateway&) const = default;
};

} // namespace troupe
