#pragma once

#include "messages/oci/configuration.hpp"

#include <array>

namespace troupe::oci {

enum class lifecycle : std::uint8_t {
  creating,
  active,
  failed,
  deleting,
  deleted,
  /// A network load balancer is serving, but refuses writes until the one in hand is done.
  updating,
};

struct load_balancer {
  std::string id;
  /// One for the whole load balancer: a change to any child moves it.
  std::string etag;
  lifecycle state = lifecycle::active;
  string_map tags;
  /// Public addresses first.
  std::vector<std::string> addresses;
  configuration config;
  std::string display_name;
  std::set<std::string> subnet_ids;
  std::set<std::string> reserved_ip_ids;
  bool is_private = false;
  std::string compartment_id;

  /// A network load balancer is FAILED after any change that fails, and still serves and takes
  /// writes. One whose creation has failed may have children too, but no address.
  bool is_serving() const {
    return state == lifecycle::active || state == lifecycle::updating
           || (state == lifecycle::failed && has_children() && !addresses.empty());
  }
  bool is_in_transition() const {
    return state == lifecycle::creating || state == lifecycle::deleting;
  }
  bool has_delete_protection() const { return config.protection && config.protection->is_on; }

  bool has_children() const { return !config.listeners.empty() || !config.backend_sets.empty(); }

  bool operator==(const load_balancer&) const = default;
};

struct new_load_balancer {
  std::string display_name;
  std::string compartment_id;
  std::vector<std::string> subnet_ids;
  bool is_private = false;
  bandwidth shape;
  security_groups groups;
  std::vector<std::string> reserved_ip_ids;
  string_map tags;
  std::map<std::string, string_map> defined_tags;
  /// A network load balancer has no shape, and takes only the first subnet.
  balancer type = balancer::load_balancer;
  bool has_ipv6 = false;
  /// OCI takes children of every kind with it, but routing policies.
  configuration children;

  bool is_bare() const { return children == configuration{}; }
};

struct reserved_ip {
  std::string id;
  bool is_in_use = false;
};

/// The state as OCI spells it.
inline const char* name_of(lifecycle state) {
  constexpr std::array states{"CREATING", "ACTIVE", "FAILED", "DELETING", "DELETED", "UPDATING"};
  return states.at(static_cast<std::size_t>(state));
}

} // namespace troupe::oci
