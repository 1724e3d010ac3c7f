#include "actors/rules/table/bypasses.hpp"

#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/overlap_index.hpp"
#include "actors/rules/core/path_reading.hpp"
#include "actors/rules/core/patterns.hpp"
#include "messages/base/collections.hpp"
#include "messages/base/http_text.hpp"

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

bool forwards(const proxy_rule& rule) {
  const auto is_resolved = [](const proxy_backend& each) { return each.destination.has_value(); };
  return !rule.redirects()
         && (!rule.mirrors.empty() || std::ranges::any_of(rule.backends, is_resolved));
}

compared_entry compared(table_entry& entry) {
  const auto& rule = *entry.rule().proxied;
  return {&entry, &rule, path_tests(widened(entry.match)),
          forwards(rule) ? rule.services() : std::set<object_key>{}};
}

bool shares_hosts(const compared_entry& one, const compared_entry& other) {
  return one.entry->listener_hostname == other.entry->listener_hostname
         && overlap(one.entry->hostname, other.entry->hostname);
}

bool leads_to(const std::set<object_key>& services, const compared_entry& way) {
  return std::ranges::any_of(way.services, [&](auto& each) { return services.contains(each); });
}

/// A table's entries, and ways to find those that bear on one without trying each.
class compared_table {
public:
  explicit compared_table(route_table& table) : all_(entries_of(table)), index_(index_of(all_)) {
    for (const auto& each : all_)
      for (const auto& key : each.services)
        by_service_[key].push_back(&each);
  }

  const std::vector<compared_entry>& entries() const { return all_; }

  /// Those that the rule names, and those that would get its requests if it were not there.
  std::set<object_key> services_behind(const compared_entry& closed) const {
    auto services = closed.rule->named_services;
    index_.any_of(static_cast<std::size_t>(&closed - all_.data()), [&](std::size_t position) {
      if (const auto& other = all_[position]; &other > &closed && shares_hosts(closed, other))
        services.insert(other.services.begin(), other.services.end());
      return false;
    });
    return services;
  }

  /// One that leads to several of them comes several times.
  std::vector<const compared_entry*> leading_to(const std::set<object_key>& services) const {
    std::vector<const compared_entry*> found;
    for (const auto& key : services)
      append(found, find_or_empty(by_service_, key));
    return found;
  }

  std::vector<const compared_entry*> leading_anywhere() const {
    return leading_to(map_to_set(by_service_, [](const auto& each) { return each.first; }));
  }

private:
  static std::vector<compared_entry> entries_of(route_table& table) {
    std::vector<compared_entry> all;
    for (auto& entry : table)
      if (entry.route && entry.rule().proxied)
        all.push_back(compared(entry));
    return all;
  }

  static overlap_index index_of(const std::vector<compared_entry>& all) {
    return overlap_index{map_to_vector(all, [](const compared_entry& each) {
      return overlap_index::entry{each.entry->hostname, &each.paths, !each.services.empty()};
    })};
  }

  std::vector<compared_entry> all_;
  overlap_index index_;
  std::map<object_key, std::vector<const compared_entry*>> by_service_;
};

void mark_ways_past(const compared_entry& closed, const compared_table& table) {
  const auto services = table.services_behind(closed);
  if (services.empty() && closed.rule->redirects())
    return;
  // A closed rule with nothing behind it can only be meant for the host's other backends.
  for (const auto* other : services.empty() ? table.leading_anywhere() : table.leading_to(services))
    if (shares_hosts(closed, *other))
      other->entry->could_bypass = closed.entry->is_protected = true;
}

/// The policies that may refuse a request on one entry, and that some other entry lacks.
class policy_gaps {
public:
  explicit policy_gaps(const route_table& table) {
    for (const auto& entry : table) {
      entries_ += entry.route ? 1 : 0;
      for (const auto& each : entry.policies)
        ++entries_by_policy_[each->source.id];
    }
  }

  policy_list on(const table_entry& entry) const {
    return filtered(entry.policies, [&](const auto& each) {
      return each->may_refuse_requests() && entries_by_policy_.at(each->source.id) < entries_;
    });
  }

private:
  std::size_t entries_ = 0;
  std::map<object_id, std::size_t> entries_by_policy_;
};

void mark_ways_past_policies(const compared_entry& covered, const policy_list& policies,
                             const compared_table& table) {
  const auto services = table.services_behind(covered);
  const auto& host = covered.entry->hostname;
  auto ways = table.leading_to(covered.services);
  append(ways, table.leading_to(filtered(
                   services, [&](const auto& key) { return !covered.services.contains(key); })));
  for (const auto* other : ways) {
    auto& way = *other->entry;
    // What the rule only names, or lies above, may be another tenant's, which it must not close.
    const bool is_to_its_own = leads_to(covered.services, *other);
    if (!(is_to_its_own || overlap(host, way.hostname))
        || std::ranges::all_of(policies, [&](auto& each) { return contains(way.policies, each); }))
      continue;
    way.could_bypass_policy |= is_to_its_own;
    way.could_bypass_by_host |=
        is_to_its_own && (way.hostname != host || !shares_hosts(covered, *other));
    if (shares_hosts(covered, *other))
      way.could_bypass = covered.entry->is_protected = covered.entry->is_protected_by_policy = true;
  }
}

} // namespace

void mark_bypasses(route_table& table) {
  const policy_gaps gaps{table};
  if (std::ranges::none_of(table, [&](const auto& each) {
        return each.route && each.rule().proxied
               && (!forwards(*each.rule().proxied) || !gaps.on(each).empty());
      }))
    return;
  const compared_table all{table};
  for (const auto& each : all.entries()) {
    if (each.services.empty())
      mark_ways_past(each, all);
    if (const auto policies = gaps.on(*each.entry); !policies.empty())
      mark_ways_past_policies(each, policies, all);
  }
}

route_match for_folded_paths(route_match match) {
  match = for_resolved_paths(std::move(match));
  if (match.path_type != match_type::regular_expression)
    match.path = to_lower(match.path);
  return match;
}

route_match for_resolved_paths(route_match match) {
  if (match.path_type != match_type::regular_expression)
    match.path = simplified_path(match.path);
  return match;
}

} // namespace troupe::rules
