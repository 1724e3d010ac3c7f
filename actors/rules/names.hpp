#pragma once

#include "messages/reports.hpp"

namespace troupe::rules {

/// The tag that marks a load balancer as created for a Gateway. Its value is the Gateway's UID.
inline const std::string owner_tag = "troupe-gateway-uid";
inline constexpr std::string_view reserved_tag_prefix = "troupe-";

bool was_created_for(const oci::load_balancer& candidate, const std::string& gateway_uid);

/// Up to 51 characters of `[a-z2-7]`, from the SHA-256 of `text`.
std::string digest(std::string_view text, std::size_t length);

/// The names of what Troupe makes on a load balancer. Children have no tags, so the prefix is all
/// that marks them as ours. Live load balancers hold these names: they must never change.
class names {
public:
  explicit names(const std::string& prefix = "troupe") : prefix_(prefix + "_") {}

  bool is_ours(std::string_view name) const { return name.starts_with(prefix_); }

  /// Always empty, so that what is sent there gets 502.
  std::string default_set() const { return prefix_ + "default"; }
  std::string backend_set(const service_port& backend) const;
  /// A port's listener and its routing policy share a name.
  std::string for_port(int port) const { return prefix_ + "http_" + std::to_string(port); }

private:
  std::string prefix_;
};

/// Stands for a route in the names of its rules, so that they can be found with no memory of it.
using route_tag = std::string;

route_tag tag_of(const object_key& route_key);

/// Names the route's `index`th rule in one policy.
std::string rule_name(const object_key& route_key, std::size_t index);

/// Empty for a rule that belongs to no route.
route_tag owner_of(const oci::routing_rule& rule);

} // namespace troupe::rules
