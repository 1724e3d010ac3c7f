#include "adapters/views/proxy_split.hpp"

#include "actors/rules/compile/compile.hpp"
#include "actors/rules/core/reachability.hpp"
#include "actors/rules/status/reasons.hpp"

#include <algorithm>
#include <array>

namespace troupe::views {
namespace {

using entry_list = std::vector<const rules::table_entry*>;
using entries_by_rule = std::map<std::pair<object_key, std::size_t>, entry_list>;

entries_by_rule entries_in(const rules::placement& placed) {
  entries_by_rule all;
  for (const auto& [port, table] : placed.tables)
    for (const auto& entry : table)
      if (entry.route)
        all[{entry.route->meta.key, entry.rule_index}].push_back(&entry);
  return all;
}

std::string why_on_oci(const backend_group& group, const rules::desired_state& desired) {
  const auto set = desired.ours.naming.backend_set(group);
  return rules::backends_in(desired.wanted, set).empty()
             ? "while backend set " + set
                   + " is empty, OCI sends its requests to the proxy, for a 503"
             : "it goes straight to backend set " + set;
}

served_rule locate(const rules::placed_route& route, std::size_t index, const entry_list& entries,
                   const rules::desired_state& desired) {
  const auto& id = route.report->id();
  if (entries.empty())
    return {id, index, "",
            route.is_turned_away() ? rules::describe(route.suspension)
                                   : "none of its matches is valid"};
  if (const auto why = route.proxied_rules.find(index); why != route.proxied_rules.end())
    return {id, index, "proxy", rules::describe(*why->second),
            std::ranges::any_of(entries, &rules::table_entry::is_guarded)};
  if (route.report->rules[index].redirection)
    return {id, index, "oci", "the redirect is its listener's only rule"};
  for (const auto* entry : entries)
    if (const auto* group = entry->backends())
      return {id, index, "oci", why_on_oci(*group, desired)};
  const auto* const proxied = entries.front()->proxied();
  return {id, index, "", proxied != nullptr ? rules::describe(*proxied->why) : ""};
}

served_rule locate_stream(const rules::placed_route& route) {
  const auto& id = route.report->id();
  if (route.suspension)
    return {id, 0, "", rules::describe(route.suspension)};
  if (const auto* const why = find_or_null(route.proxied_rules, std::size_t{0}))
    return {id, 0, "proxy", rules::describe(**why)};
  if (route.sets.empty())
    return {id, 0, "", rules::describe(route.report->rules.front().why_closed)};
  return {id, 0, "oci", "it goes straight to backend set " + route.sets.begin()->first};
}

std::vector<served_rule> locate_all(const rules::assessment& state) {
  auto entries = entries_in(state.placed);
  std::vector<served_rule> all;
  for (const auto& [key, route] : state.placed.routes)
    if (route.report->traits().is_stream())
      all.push_back(locate_stream(route));
    else
      for (std::size_t index = 0; index < route.report->rules.size(); ++index)
        all.push_back(locate(route, index, entries[{key, index}], state.desired));
  return all;
}

/// The desired state also points the rules with no endpoints at the default set, so it cannot tell.
auto guards_in(const rules::placement& placed, const rules::names& naming) {
  const auto placeholder = rules::placeholder_rule(naming.default_set());
  const auto routing = rules::compile(placed, naming);
  decltype(proxy_split::guards) guards;
  for (const auto& [name, policy] : routing.policies)
    for (const auto& rule : policy.rules)
      if (rule.backend_set == placeholder.backend_set && rule.name != placeholder.name)
        guards.emplace(rule.name, rule.condition);
  return guards;
}

} // namespace

proxy_split split_of(const rules::snapshot& known, const rules::assessment& state) {
  proxy_split split{state.placed.stage};
  if (!split.is_on())
    return split;
  split.all_rules = locate_all(state);
  split.backend_set = known.ours.naming.default_set();
  split.guards = guards_in(state.placed, known.ours.naming);
  const auto& proxy = known.supply->proxy.value();
  split.authority = known.ours.naming.authority_bundle(proxy.authority);
  split.pods =
      rules::pods_of(proxy.target, *known.supply).value_or(rules::destinations{}).backends.size();
  split.failure_message = proxy.failure_message;
  return split;
}

const char* name_of(rules::fallback_stage stage) {
  constexpr std::array stages{"off", "turningOn", "on", "turningOff"};
  return stages.at(static_cast<std::size_t>(stage));
}

json::value encode_proxy(const proxy_split& split) {
  if (!split.is_on())
    return nullptr;
  return json::object{}
      .add("backendSet", split.backend_set)
      .add("pods", split.pods)
      .add_or_null("trouble", split.failure_message);
}

json::object encode_rule(const served_rule& rule) {
  return json::object{}
      .add("route", to_string(rule.route.key))
      .add("routeKind", rule.route.kind)
      .add("rule", rule.index)
      .add_or_null("servedBy", rule.server)
      .add("reason", rule.reason)
      .add("guarded", rule.is_guarded);
}

json::value encode_rules(const proxy_split& split) {
  return json::array(split.all_rules, encode_rule);
}

} // namespace troupe::views
