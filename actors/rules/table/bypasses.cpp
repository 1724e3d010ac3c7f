#include "actors/rules/table/bypasses.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/path_reading.hpp"
#include "actors/rules/core/patterns.hpp"
#include "messages/base/collections.hpp"

#include <span>

namespace troupe::rules {
namespace {

/// An entry of a route, with what it takes to compare it with many others.
struct compared_entry {
  table_entry* entry;
  const proxy_rule* rule;
  std::vector<plain_test> paths;
  /// The Services that it sends requests to.
  std::set<object_key> services;
};

std::set<object_key> services_of(const proxy_rule& rule) {
  return rule.redirects() ? std::set<object_key>{} : rule.services();
}

compared_entry compared(table_entry& entry) {
  const auto& rule = *entry.rule().proxied;
  return {&entry, &rule, path_tests(widened(entry.match)), services_of(rule)};
}

bool shares_hosts(const compared_entry& one, const compared_entry& other) {
  return one.entry->listener_hostname == other.entry->listener_hostname
         && overlap(one.entry->hostname, other.entry->hostname);
}

/// Those that the rule names, and those that would get its requests if it were not there.
std::set<object_key> services_behind(const compared_entry& closed, std::span<compared_entry> all) {
  auto services = closed.rule->named_services;
  for (const auto& below : all.subspan(static_cast<std::size_t>(&closed - all.data()) + 1))
    if (!below.services.empty() && shares_hosts(closed, below)
        && overlap(closed.paths, below.paths))
      services.insert(below.services.begin(), below.services.end());
  return services;
}

void mark_ways_past(const compared_entry& closed, std::span<compared_entry> all) {
  const auto services = services_behind(closed, all);
  const auto is_behind = [&](const object_key& each) { return services.contains(each); };
  if (services.empty() && closed.rule->redirects())
    return;
  // A closed rule with nothing behind it can only be meant for the host's other backends.
  for (const auto& other : all)
    if (!other.services.empty() && shares_hosts(closed, other)
        && (services.empty() || std::ranges::any_of(other.services, is_behind)))
      other.entry->could_bypass = closed.entry->is_protected = true;
}

} // namespace

void mark_bypasses(route_table& table) {
  if (std::ranges::none_of(table, [](const auto& each) {
        return each.route && each.rule().proxied && services_of(*each.rule().proxied).empty();
      }))
    return;
  std::vector<compared_entry> all;
  for (auto& entry : table)
    if (entry.route && entry.rule().proxied)
      all.push_back(compared(entry));
  for (const auto& each : all)
    if (each.services.empty())
      mark_ways_past(each, all);
}

route_match for_resolved_paths(route_match match) {
  if (match.path_type != match_type::regular_expression)
    match.path = simplified_path(match.path);
  return match;
}

} // namespace troupe::rules
