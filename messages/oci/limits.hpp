#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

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
  /// The API itself sets this one, so Oracle cannot raise it.
  std::size_t rules_per_policy = 100;

  bool operator==(const limits&) const = default;
};

inline constexpr limits network_limits{
    .listeners = 50, .backend_sets = 50, .backends = 1024, .backends_per_set = 512};

/// What some rules take of a routing policy. The difference of two may be negative.
struct policy_size {
  std::ptrdiff_t conditions = 0;
  std::ptrdiff_t rules = 0;

  policy_size operator+(const policy_size& more) const {
    return {conditions + more.conditions, rules + more.rules};
  }
  policy_size operator-(const policy_size& less) const {
    return {conditions - less.conditions, rules - less.rules};
  }
  policy_size& operator+=(const policy_size& more) { return *this = *this + more; }

  bool exceeds(const policy_size& other) const {
    return conditions > other.conditions || rules > other.rules;
  }
  bool has_too_many_conditions(const limits& most) const {
    return std::cmp_greater(conditions, most.conditions_per_policy);
  }
  bool fits(const limits& most) const {
    return !has_too_many_conditions(most) && std::cmp_less_equal(rules, most.rules_per_policy);
  }

  /// For a size that does not fit, such as "200 conditions".
  std::string limit_passed(const limits& most) const {
    return has_too_many_conditions(most)
               ? std::to_string(most.conditions_per_policy) + " conditions"
               : std::to_string(most.rules_per_policy) + " rules";
  }

  bool operator==(const policy_size&) const = default;
};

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
