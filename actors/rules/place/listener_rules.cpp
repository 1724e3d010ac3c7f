#include "actors/rules/place/listener_rules.hpp"

#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/patterns.hpp"
#include "actors/rules/place/port_listeners.hpp"
#include "actors/rules/resolve/oci_filters.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

using entry_list = std::vector<table_entry*>;

/// For the hosts that `hostname` matches and no narrower one in the table does.
entry_list reachable_on(const std::string& hostname, route_table& table) {
  entry_list reachable;
  for (auto& entry : table)
    if (covers(entry.hostname, hostname) && std::ranges::none_of(reachable, [&](auto* earlier) {
          return shadows(earlier->match, entry.match);
        }))
      reachable.push_back(&entry);
  return reachable;
}

bool is_redirect(const table_entry& entry) {
  return entry.route && entry.rule().redirection && entry.suspension() == nullptr;
}

bool needs_rule_set(const table_entry& entry) {
  return is_redirect(entry) || (entry.backends() != nullptr && !entry.rule().header_edits.empty());
}

std::set<oci::redirect_rule> redirects_for(const table_entry& entry, int port) {
  std::set<oci::redirect_rule> rules;
  if (is_redirect(entry))
    for (const auto& [type, text] : path_tests(entry.match))
      rules.insert({text, type != match_type::exact, completed(*entry.rule().redirection, port)});
  return rules;
}

/// OCI allows a path only once.
void drop_covered(std::set<oci::redirect_rule>& rules) {
  const auto all = rules;
  std::erase_if(rules, [&](const auto& narrow) {
    return std::ranges::any_of(all, [&](const auto& wide) {
      return wide != narrow && wide.target == narrow.target && wide.is_prefix
             && narrow.path.starts_with(wide.path);
    });
  });
}

bool takes(const oci::redirect_rule& redirect, const plain_test& path) {
  return covers({redirect.is_prefix ? match_type::starts_with : match_type::exact, redirect.path},
                path);
}

bool is_redirected_whole(const route_match& match, const oci::listener_rules& rules) {
  return std::ranges::all_of(path_tests(match), [&](const plain_test& path) {
    return std::ranges::any_of(rules.redirects, [&](auto& each) { return takes(each, path); });
  });
}

/// Drops what no entry of the table asks for, and no frozen route can have asked for.
oci::listener_rules still_needed(oci::listener_rules rules, const listen_point& point,
                                 const route_table& table, const std::vector<outline>& frozen) {
  const auto any_here = [&](const auto& all, const auto& test) {
    return std::ranges::any_of(
        all, [&](const auto& each) { return covers(each.hostname, point.hostname) && test(each); });
  };
  std::erase_if(rules.redirects, [&](const oci::redirect_rule& redirect) {
    const auto may_own_it = [&](const outline& each) {
      return std::ranges::any_of(path_tests(each.match),
                                 [&](const auto& path) { return takes(redirect, path); });
    };
    return !any_here(frozen, may_own_it) && !any_here(table, [&](const table_entry& each) {
      return redirects_for(each, point.port).contains(redirect);
    });
  });
  if (!any_here(frozen, [](const outline&) { return true; })
      && !any_here(table, [&](const table_entry& each) {
           return each.backends() != nullptr && each.rule().header_edits == rules.header_edits;
         }))
    rules.header_edits.clear();
  return rules;
}

/// Whether the listener's rules do for the entry just what it asks.
bool serves(const oci::listener_rules& rules, const table_entry& entry, int port) {
  if (!is_redirect(entry))
    return rules.header_edits == entry.rule().header_edits;
  auto joined = rules.redirects;
  joined.merge(redirects_for(entry, port));
  drop_covered(joined);
  return joined == rules.redirects;
}

std::string describe_point(const listen_point& point) {
  return fmt::format("{}port {}", point.hostname.empty() ? "" : point.hostname + ", ", point.port);
}

std::string name_modifiers(const std::set<header_edit>& edits) {
  const auto names =
      map_to_set(edits, [](auto& edit) { return header_modifier{edit.where}.type(); });
  return names.empty() ? "it has no header modifier" : join(names, ", ");
}

/// One rule of one route, on one port.
struct port_rule {
  entry_list entries;
  /// Where requests can reach it.
  std::set<listen_point> hosts;
  /// The least comes first.
  std::tuple<bool, bool, std::string_view, bool> standing;

  const table_entry& first() const { return *entries.front(); }
  const std::set<header_edit>& edits() const { return first().rule().header_edits; }

  void suspend(const reason& why) const {
    for (auto* entry : entries)
      entry->placement = suspended{why};
  }

  void resume() const {
    for (auto* entry : entries)
      entry->placement = on_oci{};
  }
};

struct rule_set_plan {
  rules_by_host rules;
  /// Why each of these redirects is left out on some host.
  std::map<table_entry*, reason> suspensions;
};

class rule_placer {
public:
  rule_placer(const port_plans& ports, const observed_usage& held, const oci::limits& limits)
      : ports_(ports), held_(held), limits_(limits) {}

  void add_port(int port, route_table& table) {
    std::set<std::string> hostnames{""};
    std::map<std::pair<route_id, std::size_t>, port_rule> by_rule;
    for (auto& entry : table) {
      hostnames.insert(entry.hostname);
      if (is_redirect(entry) || entry.backends() != nullptr)
        by_rule[{entry.route->id(), entry.rule_index}].entries.push_back(&entry);
    }
    for (const auto& hostname : widest_first(hostnames)) {
      const auto& [point, reachable] =
          hosts_.emplace_back(listen_point{port, hostname}, reachable_on(hostname, table));
      for (const auto* entry : reachable)
        if (is_redirect(*entry) || entry->backends() != nullptr)
          by_rule.at({entry->route->id(), entry->rule_index}).hosts.insert(point);
    }
    for (auto& [key, rule] : by_rule)
      rules_.push_back(std::move(rule));
  }

  /// The filters of a frozen route's rules are not known, so its port's rule sets gain nothing.
  void keep_port(int port, route_table& table, const std::vector<outline>& frozen) {
    for (const auto& [point, held] : held_.oci_listeners)
      if (point.port == port)
        kept_[point] = still_needed(held.rules, point, table, frozen);
    for (auto& entry : table)
      if ((is_redirect(entry) || entry.backends() != nullptr) && !suits_kept_rules(entry, port)
          && (needs_rule_set(entry)
              || std::ranges::count(reachable_on(entry.hostname, table), &entry) > 0))
        entry.placement = suspended{{cause::route_on_port_frozen}};
  }

  rules_by_host finish() && {
    sort_port_rules();
    settle_header_edits();
    if (limit_passed())
      admit_one_by_one();
    auto ahead = look_ahead();
    for (auto& [entry, why] : ahead.suspensions)
      entry->placement = suspended{std::move(why)};
    return std::move(ahead.rules);
  }

private:
  bool is_held(const table_entry& entry, const listen_point& point) const {
    const auto* const held = most_specific(held_.oci_listeners, point);
    return serves(held != nullptr ? held->rules : oci::listener_rules{}, entry, point.port);
  }

  bool suits_kept_rules(const table_entry& entry, int port) const {
    const auto* const kept = most_specific(kept_, {port, entry.hostname});
    const auto rules = kept != nullptr ? *kept : oci::listener_rules{};
    return serves(rules, entry, port)
           && (is_redirect(entry) || !is_redirected_whole(entry.match, rules));
  }

  /// What is being served comes first, so that no edit to one route puts an older one out.
  void sort_port_rules() {
    for (auto& rule : rules_) {
      const auto held_on = static_cast<std::size_t>(std::ranges::count_if(
          rule.hosts, [&](const auto& point) { return is_held(rule.first(), point); }));
      rule.standing = {held_on == 0, held_on == 0 && needs_rule_set(rule.first()),
                       rule.first().route->source.created_at, held_on < rule.hosts.size()};
    }
    sort_by_age(rules_, [](const port_rule& rule) -> auto& { return rule.first().route->source; });
    std::ranges::stable_sort(rules_, {}, &port_rule::standing);
  }

  void settle_header_edits() {
    std::map<listen_point, const port_rule*> deciders;
    for (const auto& rule : rules_) {
      if (is_redirect(rule.first()))
        continue;
      const auto clash = std::ranges::find_if(rule.hosts, [&](const auto& point) {
        return deciders.contains(point) && deciders.at(point)->edits() != rule.edits();
      });
      if (clash != rule.hosts.end()) {
        rule.suspend({cause::header_modifiers_differ,
                      {name_modifiers(rule.edits()), describe_rule(deciders.at(*clash)->first()),
                       describe_point(*clash)}});
        continue;
      }
      for (const auto& point : rule.hosts)
        deciders.emplace(point, &rule);
    }
  }

  std::optional<std::string> limit_passed() const {
    return limit_passed_by(oci_listeners_for(ports_, look_ahead().rules), held_, limits_);
  }

  void admit_one_by_one() {
    std::erase_if(rules_, [](const auto& rule) { return !needs_rule_set(rule.first()); });
    for (const auto& rule : rules_)
      rule.suspend({cause::not_considered});
    for (const auto& rule : rules_) {
      rule.resume();
      if (const auto limit = limit_passed())
        rule.suspend({cause::filters_past_limit, {*limit}});
    }
  }

  rule_set_plan look_ahead() const {
    rule_set_plan ahead{kept_};
    for (const auto& [point, reachable] : hosts_) {
      oci::listener_rules rules{.redirects = redirects_on(point, reachable, ahead.suspensions)};
      const auto forwarder = std::ranges::find_if(reachable, &table_entry::backends);
      const auto* const wide = most_specific(ahead.rules, point);
      if (forwarder != reachable.end())
        rules.header_edits = (*forwarder)->rule().header_edits;
      else if (wide != nullptr && wide->redirects == rules.redirects)
        continue;
      ahead.rules[point] = std::move(rules);
    }
    return ahead;
  }

  /// Which of two overlapping redirects OCI would pick is not known, so that is ruled out too.
  static std::set<oci::redirect_rule> redirects_on(const listen_point& point,
                                                   const entry_list& reachable,
                                                   std::map<table_entry*, reason>& suspensions) {
    std::set<oci::redirect_rule> rules;
    std::set<const table_entry*> served;
    for (auto entry = reachable.begin(); entry != reachable.end(); ++entry) {
      if (!is_redirect(**entry))
        continue;
      const auto rival = std::find_if(reachable.begin(), entry, [&](const table_entry* earlier) {
        return paths_overlap(earlier->match, (*entry)->match)
               && (!served.contains(earlier)
                   || earlier->rule().redirection != (*entry)->rule().redirection);
      });
      if (rival == entry) {
        rules.merge(redirects_for(**entry, point.port));
        served.insert(*entry);
        continue;
      }
      suspensions.emplace(*entry, reason{cause::redirect_overlaps_rule,
                                         {describe_rule(**rival), describe_point(point)}});
    }
    drop_covered(rules);
    return rules;
  }

  const port_plans& ports_;
  const observed_usage& held_;
  const oci::limits& limits_;
  /// Each port's widest first.
  std::vector<std::pair<listen_point, entry_list>> hosts_;
  std::vector<port_rule> rules_;
  rules_by_host kept_;
};

} // namespace

rules_by_host place_listener_rules(std::map<int, route_table>& tables, const port_plans& ports,
                                   const observed_usage& held, const names& naming,
                                   const oci::limits& limits) {
  rule_placer placer{ports, held, limits};
  for (auto& [port, table] : tables) {
    const bool has_rule_sets =
        std::ranges::any_of(held.oci_listeners, [number = port](const auto& each) {
          return each.first.port == number && each.second.rules.size() > 0;
        });
    if (has_rule_sets && held.frozen_sizes.contains(naming.for_port(port)))
      placer.keep_port(port, table, find_or_empty(held.frozen_outlines, naming.for_port(port)));
    else if (std::ranges::any_of(table, needs_rule_set))
      placer.add_port(port, table);
  }
  return std::move(placer).finish();
}

} // namespace troupe::rules
