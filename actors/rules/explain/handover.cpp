#include "actors/rules/explain/handover.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/reachability.hpp"

#include <fmt/core.h>

namespace troupe::rules {
namespace {

/// As `unusual_port_conditions` tests it.
bool may_have_unusual_port(const http_request& request) {
  const auto& host = request.host;
  return !host.empty() && host.back() >= '0' && host.back() <= '9'
         && !host.ends_with(fmt::format(":{}", request.port));
}

std::string name_rule(const table_entry& entry) {
  return fmt::format("rule {} of route {}", entry.rule_index, to_string(entry.route->id.key));
}

handover taken_at(const table_entry& entry, const goal& aim) {
  if (!entry.route)
    return {taken_by::guard,
            fmt::format("a guard on OCI takes it, which keeps {} from less specific listeners",
                        entry.hostname)};
  const auto* const group = entry.backends();
  if (group == nullptr)
    return {taken_by::guard, fmt::format("the guard on OCI for {} takes it", name_rule(entry))};
  if (backends_in(aim.wanted, aim.ours.naming.backend_set(*group)).empty())
    return {taken_by::empty_set,
            fmt::format("OCI holds {}, but points it at the proxy while it has no ready endpoint",
                        name_rule(entry))};
  return {taken_by::rule, "OCI holds the rule, and sends straight to its backends"};
}

} // namespace

handover handover_of(const http_request& request, const assessment& state) {
  const bool meets_host_guard =
      state.placed.ports_that_guard_hosts.contains(request.port) && may_have_unusual_port(request);
  for (const auto& entry : state.placed.tables.at(request.port)) {
    if (!entry.why_proxied.empty() && !entry.is_guarded)
      continue;
    if (entry.hostname.empty() && meets_host_guard)
      return {taken_by::guard, "a guard on OCI takes each Host that may have an unusual port, "
                               "since OCI cannot match a wildcard against it"};
    if (mismatches(entry.hostname, widened(entry.match), request).empty())
      return taken_at(entry, state.aim);
  }
  return {taken_by::default_set,
          "no rule on OCI takes it, and the default backend set holds the proxy"};
}

} // namespace troupe::rules
