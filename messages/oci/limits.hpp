#pragma once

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

/// Each limit, by its key in a GatewayConfig.
inline constexpr auto limit_keys =
    std::to_array<std::pair<std::string_view, std::size_t limits::*>>(
        {{"listeners", &limits::listeners},
         {"backendSets", &limits::backend_sets},
         {"backends", &limits::backends},
         {"conditionsPerPolicy", &limits::conditions_per_policy},
         {"hostnames", &limits::hostnames},
         {"ruleSetRules", &limits::rule_set_rules},
         {"rulesPerRuleSet", &limits::rules_per_rule_set}});

} // namespace troupe::oci
