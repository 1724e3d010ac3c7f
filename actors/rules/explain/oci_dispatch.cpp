#include "actors/rules/explain/oci_dispatch.hpp"

#include "actors/rules/core/reachability.hpp"

#include <fmt/core.h>

namespace troupe::rules {
namespace {

std::string name_rule(const table_entry& entry) {
  return fmt::format("rule {} of route {}", entry.rule_index, to_string(entry.route->id().key));
}

oci_dispatch taken_at(const table_entry& entry, const desired_state& desired) {
  if (!entry.route)
    return {taken_by::guard,
            fmt::format("a guard on OCI takes it, which keeps {} from less specific listeners",
                        entry.hostname)};
  const auto* const group = entry.backends();
  if (group == nullptr)
    return {taken_by::guard, fmt::format("the guard on OCI for {} takes it", name_rule(entry))};
  if (backends_in(desired.wanted, desired.ours.naming.backend_set(*group)).empty())
    return {taken_by::empty_set,
            fmt::format("OCI holds {}, but points it at the proxy while it has no ready endpoint",
                        name_rule(entry))};
  return {taken_by::rule, "OCI holds the rule, and sends straight to its backends"};
}

} // namespace

std::optional<compiled_rule> rule_taking(const http_request& request, const assessment& state) {
  for (auto& rule : compile_rules(state.placed, request.port, state.desired.ours.naming))
    if (evaluate(rule.condition, request))
      return std::move(rule);
  return std::nullopt;
}

oci_dispatch dispatch_of(const std::optional<compiled_rule>& taken, const desired_state& desired) {
  if (!taken)
    return {taken_by::default_set,
            "no rule on OCI takes it, and the default backend set holds the proxy"};
  if (taken->entry == nullptr)
    return {taken_by::guard, "a guard on OCI takes a Host that has a final dot or may have an "
                             "unusual port, since OCI cannot match a hostname against it"};
  return taken_at(*taken->entry, desired);
}

} // namespace troupe::rules
