#pragma once

#include <array>
#include <string_view>

namespace troupe::oci {

/// What one load balancer can hold.
struct limits {
  std::size_t listeners = 16;
  std::size_t backend_sets = 16;
  std::size_t backends = 512;
  std::size_t conditions_per_policy = 200;
  std::size_t hostnames = 16;
  std::size_t rule_set_rules = 50;
  std::size_t rules_per_rule_set = 20;
  /// Only a network load balancer has a lower limit for one set than for all.
  std::size_t backends_per_set = 10'000;

  bool operator==(const limits&) const = default;
};

inline constexpr limits network_limits{
    .listeners = 50, .backend_sets = 50, .backends = 1024, .backends_per_set = 512};

/// A limit as a GatewayConfig names it.
struct limit_key {
  std::string_view key;
  std::size_t limits::* member;
  std::string_view description;
};

inline constexpr auto limit_keys = std::to_array<limit_key>({
    {"listeners", &limits::listeners, "Listeners on one load balancer."},
    {"backendSets", &limits::backend_sets, "Backend sets on one load balancer."},
    {"backends", &limits::backends, "Backends in all of its sets together."},
    {"conditionsPerPolicy", &limits::conditions_per_policy, "Conditions in one routing policy."},
    {"hostnames", &limits::hostnames, "Virtual hostnames on one load balancer."},
    {"ruleSetRules", &limits::rule_set_rules, "Rules in all of its rule sets together."},
    {"rulesPerRuleSet", &limits::rules_per_rule_set, "Rules in one rule set."},
});

} // namespace troupe::oci
