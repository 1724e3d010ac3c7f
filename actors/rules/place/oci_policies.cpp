#include "actors/rules/place/oci_policies.hpp"

#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/resolve/oci_filters.hpp"
#include "actors/rules/table/policies.hpp"
#include "messages/base/http_text.hpp"

namespace troupe::rules {
namespace {

/// With no ALLOW rule at all, OCI would admit everyone.
const address_blocks nobody = parse_blocks({"0.0.0.0/32"});

policy_list policies_on_whole_port(const port_plan& plan) {
  auto common = plan.listeners.front().policies();
  for (const auto& listener : plan.listeners)
    std::erase_if(common, [own = listener.policies()](auto& each) { return !contains(own, each); });
  return common;
}

bool suits_a_rule_set(const boxed<policy_report>& policy) {
  return !policy->invalid && !policy->auth && !policy->limit && !policy->largest_body
         && are_exact_on_oci(policy->filters);
}

bool edits_the_same(const header_edit& one, const header_edit& other) {
  return one.where == other.where && one.name == other.name;
}

bool has_edit_like(const header_edit& edit, const std::set<header_edit>& edits) {
  return std::ranges::any_of(edits, [&](const auto& each) { return edits_the_same(each, edit); });
}

oci::listener_rules rules_for(const policy_list& policies) {
  oci::listener_rules rules;
  std::optional<address_blocks> allowed;
  for (const auto& policy : policies) {
    if (const auto& own = policy->allowed_sources)
      allowed = allowed ? intersection_of(*allowed, *own) : *own;
    for (const auto& edit : header_edits_of(policy->filters))
      if (!has_edit_like(edit, rules.header_edits))
        rules.header_edits.insert(edit);
  }
  if (allowed)
    rules.allowed_sources = allowed->empty() ? nobody : *allowed;
  return rules;
}

/// OCI would change the header before the proxy reads it, though after its own rules have.
bool reads_request_header(const table_entry& entry, const std::string& name) {
  const auto is_read_by = [&](const boxed<policy_report>& policy) {
    return policy->auth || (policy->limit && policy->limit->header == name);
  };
  return std::ranges::any_of(entry.policies, is_read_by)
         || std::ranges::any_of(entry.match.headers,
                                [&](const auto& test) { return to_lower(test.name) == name; });
}

bool changes_what_is_read(const oci::listener_rules& rules, const route_table& table) {
  return std::ranges::any_of(rules.header_edits, [&](const header_edit& edit) {
    return edit.where == header_edit::side::request
           && std::ranges::any_of(table, [name = to_lower(edit.name)](const auto& entry) {
                return reads_request_header(entry, name);
              });
  });
}

} // namespace

// If OCI cannot enforce one of the whole port's policies, every rule is the proxy's anyway. It then
// takes only the config's, so that it never has the last word on a header out of turn.
oci_policies policies_for_oci(int port, const port_plan& plan, const route_table& table,
                              std::size_t room, const observed_usage& held, const names& naming) {
  if (held.refused.of(oci::rule_set{naming.policy_rule_set(port)}).times > 0)
    return {};
  const auto all = policies_on_whole_port(plan);
  for (const auto& policies : {all, filtered(all, std::mem_fn(&policy_report::is_from_config))}) {
    auto rules = rules_for(policies);
    if (std::ranges::all_of(policies, suits_a_rule_set) && rules.size() <= room
        && (rules.allowed_sources.empty() || !held.ports_with_allow_rules.contains(port))
        && !changes_what_is_read(rules, table))
      return {policies, std::move(rules)};
  }
  return {};
}

policy_list policies_beyond_oci(const table_entry& entry, int port, const placement& placed) {
  if (entry.policies.empty())
    return {};
  const auto& on_port = find_or_empty(placed.policies_on_oci, port).policies;
  return filtered(entry.policies, [&](const boxed<policy_report>& policy) {
    // Which of two rule sets OCI runs last is not known.
    const bool meets_own_edit =
        std::ranges::any_of(header_edits_of(policy->filters), [&](auto& each) {
          return has_edit_like(each, entry.rule().header_edits);
        });
    // With no proxy, the security group is left to enforce the config's ranges.
    const bool has_group = policy->is_from_config() && placed.stage != fallback_stage::on;
    const bool does_something = policy->may_refuse_requests() || !policy->filters.empty();
    return does_something && !has_group && (meets_own_edit || !contains(on_port, policy));
  });
}

policy_list policies_on_streams(const served_listener& served) {
  return filtered(served.policies(), [](const boxed<policy_report>& each) {
    return each->checks_clients() && !each->is_from_config();
  });
}

std::optional<reason> why_streams_are_closed(const policy_list& policies) {
  for (const auto& each : policies) {
    if (each->invalid)
      return reason{cause::policy_is_invalid, {each->title(), each->invalid->message}};
    if (each->auth)
      return reason{cause::policy_closes_stream, {each->title()}};
  }
  return std::nullopt;
}

std::set<service_port> ports_told_of_users(const route_table& table) {
  std::set<service_port> told;
  for (const auto& entry : table)
    if (!identity_headers_of(entry.policies).empty())
      told.merge(ports_of(entry.rule()));
  return told;
}

} // namespace troupe::rules
