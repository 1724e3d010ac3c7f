#include "actors/rules/table/policies.hpp"

#include "actors/rules/core/age.hpp"
#include "messages/kinds/listener_set.hpp"

namespace troupe::rules {
namespace {

/// Adds, the oldest first, those of `all` that have such a target and are not there yet.
void add_policies(policy_list& found, const policy_list& all, const object_id& id,
                  const std::string& section_name) {
  if (all.empty())
    return;
  auto more = filtered(all, [&](const boxed<policy_report>& policy) {
    return !contains(found, policy) && std::ranges::any_of(policy->targets, [&](const auto& each) {
      return each.names(id) && each.section_name == section_name;
    });
  });
  sort_by_age(more, [](const auto& each) -> auto& { return each->source; });
  append(found, more);
}

} // namespace

policy_list policies_on(const gateway_input& gateway, const listener& spec) {
  policy_list found;
  const auto& whole = gateway.intent->source.id;
  const auto owner = spec.set ? object_id{listener_set::type.name, *spec.set} : whole;
  add_policies(found, gateway.policies, whole, "");
  add_policies(found, gateway.policies, owner, "");
  add_policies(found, gateway.policies, owner, spec.name);
  return found;
}

policy_list policies_on(const route_report& route, std::size_t rule_index) {
  policy_list found;
  add_policies(found, route.policies, route.id(), "");
  add_policies(found, route.policies, route.id(), route.rules[rule_index].name);
  return found;
}

// An authoriser's Service that comes or goes changes a policy, but not its generation.
generations receipts_for(const policy_list& policies, const std::string& owner_uid) {
  generations receipts;
  for (const auto& each : policies)
    receipts[each->source.uid + (each->invalid ? " closes " : " on ") + owner_uid] =
        each->source.generation;
  return receipts;
}

std::set<std::string> identity_headers_of(const policy_list& policies) {
  std::set<std::string> names;
  for (const auto& each : policies)
    if (each->auth)
      names.insert(each->auth->response_headers.begin(), each->auth->response_headers.end());
  names.erase("authorization");
  names.erase("cookie");
  return names;
}

} // namespace troupe::rules
