#include "actors/rules/place/rule_candidates.hpp"

#include "actors/rules/core/hostnames.hpp"

namespace troupe::rules {
namespace {

bool is_covered_by(const std::set<std::string>& hostnames, std::string hostname) {
  for (; !hostnames.empty() && !hostname.empty(); hostname = wider(hostname))
    if (hostnames.contains(hostname))
      return true;
  return hostnames.contains("");
}

} // namespace

rule_candidates::rule_candidates(placement& placed, const observed_usage& held, const names& naming)
    : naming_(naming) {
  add_rules(placed);
  for (auto& [port, table] : placed.tables)
    add_port(port, table, find_or_empty(held.frozen_sizes, naming.for_port(port)));
  std::erase_if(rules, [](const auto& rule) { return rule.positions.empty(); });
}

void rule_candidates::add_rules(placement& placed) {
  first_rules_.reserve(placed.routes.size());
  rules.reserve(sum_of(placed.routes, [](auto& each) { return each.second.report->rules.size(); }));
  for (auto& [key, route] : placed.routes) {
    first_rules_[route.report.get()] = rules.size();
    for (std::size_t index = 0; const auto& rule : route.report->rules)
      rules.push_back({&route, index++, {}, rule.backends ? &set_of(*rule.backends) : &no_set_});
  }
}

/// Many rules lead to each Service, and a name takes a digest.
candidate_set& rule_candidates::set_of(const backend_group& group) {
  auto& set = group.identity.empty()
                  ? (group.tls ? tls_sets_ : plain_sets_)[group.members.front().target]
                  : weighted_sets_.emplace_back();
  if (set.name.empty())
    set.name = naming_.backend_set(group);
  return set;
}

void rule_candidates::add_port(int port, route_table& table, const oci::policy_size& frozen) {
  auto& budget = budgets[port] = {.port = port, .used = frozen};
  if (std::ranges::any_of(table, [](auto& each) { return each.route && each.rule().backends; }))
    ++writes_to_move;

  budget.slots.reserve(table.size());
  std::set<std::string> ended;
  for (auto& entry : table) {
    if (is_covered_by(ended, entry.hostname)) {
      entry.placement = on_proxy{reason{cause::host_taken_by_narrower_listener}};
      continue;
    }
    placed_route* route = nullptr;
    if (entry.route) {
      auto& rule = rules[first_rules_.at(entry.route.get()) + entry.rule_index];
      rule.positions.emplace_back(port, budget.slots.size());
      route = rule.route;
    } else {
      ended.insert(entry.hostname);
      entry.placement = on_proxy{reason{cause::oci_cannot_answer_404}};
    }
    budget.slots.push_back({&entry, route});
  }
}

bool rule_candidates::could_bypass(const rule_candidate& rule) const {
  return std::ranges::any_of(rule.positions, [&](const position& at) {
    return slot_at(at).entry->could_bypass || slot_at(at).entry->could_bypass_by_host;
  });
}

} // namespace troupe::rules
