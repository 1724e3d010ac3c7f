#pragma once

// The rules of a load balancer, each with its slots in the ports' policies, as the split between
// OCI and the proxy works on them.

#include "actors/rules/observed/observed_usage.hpp"
#include "actors/rules/place/policy_budget.hpp"

#include <deque>
#include <unordered_map>

namespace troupe::rules {

/// Where a rule is in the tables.
using position = std::pair<int, std::size_t>;

struct candidate_set {
  std::string name;
  /// By the routes' mode, and whether OCI sends their requests to the set now.
  std::map<std::pair<placement_mode, bool>, boxed<reason>> why_kept_off;
};

struct rule_candidate {
  placed_route* route = nullptr;
  std::size_t index = 0;
  std::vector<position> positions;
  /// Its backend set, whose name is empty if it has no backends.
  candidate_set* set = nullptr;
  /// The least comes first.
  std::tuple<bool, bool, bool, bool> standing;

  const lowered_rule& rule() const { return route->report->rules[index]; }
};

/// It points into the placement, which must outlive it.
class rule_candidates {
public:
  rule_candidates(placement& placed, const observed_usage& held, const names& naming);
  rule_candidates(const rule_candidates&) = delete;
  rule_candidates& operator=(const rule_candidates&) = delete;

  const slot& slot_at(const position& at) const { return budgets.at(at.first).slots[at.second]; }
  bool could_bypass(const rule_candidate& rule) const;

  /// Those that have a slot, by their routes' keys, and then in each route's order.
  std::vector<rule_candidate> rules;
  std::map<int, policy_budget> budgets;
  /// The writes that it takes to move every rule to the proxy.
  int writes_to_move = 0;

private:
  void add_rules(placement& placed);
  candidate_set& set_of(const backend_group& group);
  void add_port(int port, route_table& table, const oci::policy_size& frozen);

  const names& naming_;
  /// Where each route's rules begin, until the slots are made.
  std::unordered_map<const route_report*, std::size_t> first_rules_;
  std::map<service_port, candidate_set, by_identity> plain_sets_;
  std::map<service_port, candidate_set, by_identity> tls_sets_;
  std::deque<candidate_set> weighted_sets_;
  candidate_set no_set_;
};

} // namespace troupe::rules
