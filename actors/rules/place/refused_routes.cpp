#include "actors/rules/place/refused_routes.hpp"

#include "actors/rules/core/age.hpp"
#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/core/patterns.hpp"
#include "messages/base/collections.hpp"

#include <span>

namespace troupe::rules {
namespace {

/// `other` is an entry, or an outline.
bool meets(const table_entry& one, const auto& other) {
  return overlap(one.hostname, other.hostname) && paths_overlap(one.match, other.match);
}

/// Whether `wide` takes every request of `narrow`, which is an entry or an outline.
bool takes_all_of(const table_entry& wide, const auto& narrow) {
  return covers(wide.hostname, narrow.hostname) && shadows(wide.match, narrow.match);
}

/// A rule that is closed counts, since it forwards as soon as its Service appears.
bool may_forward(const table_entry& entry) {
  return entry.route && !entry.rule().redirection;
}

class guard_maker {
public:
  guard_maker(const placement& placed, int port, const observed_usage& held, const names& naming)
      : placed_(placed), port_(port), policy_(naming.for_port(port)), held_(held) {
    for (const auto& [key, route] : placed.routes)
      if (route.keeps_old_rules)
        for (const auto& rule : find_or_empty(held.routes.at(route.tag).outlines, policy_))
          kept_.emplace_back(route.report, rule);
    std::vector<std::pair<table_entry, std::size_t>> refused;
    for (const auto& entry : placed.tables.at(port)) {
      if (auto why = why_refused(entry))
        refused.emplace_back(entry, served_.size()).first.placement =
            suspended{std::move(*why), true};
      if (!entry.route || !route_of(entry).rejected)
        served_.push_back(&entry);
    }
    for (auto& [entry, position] : refused)
      add_if_needed(std::move(entry), position);
    for (const auto& entry : find_or_empty(placed.dropped, port))
      add_for_dropped_match(entry);
    sort_by_age(guards_,
                [](const refusal_guard& each) -> auto& { return each.entry.route->source; });
  }

  refusal_guards fit(oci::policy_size used, const oci::limits& limits) && {
    std::size_t length = 0;
    for (const auto& each : guards_)
      length = std::max(length, each.entry.match.path.size());
    if (held_.refused.of_route({}).times > 0)
      shorten_to(length);
    auto chosen = choose(used, limits);
    for (; chosen.lacking.rules > 0 && length > 0; --length) {
      shorten_to(length);
      chosen = choose(used, limits);
    }
    return chosen;
  }

private:
  const placed_route& route_of(const table_entry& entry) const {
    return placed_.routes.at(entry.route->meta.key);
  }

  std::string condition_of(const table_entry& entry) const {
    return print(to_condition(entry.hostname, port_, entry.match));
  }

  std::optional<reason> why_refused(const table_entry& entry) const {
    if (!entry.route)
      return std::nullopt;
    const auto& route = route_of(entry);
    if (route.rejected)
      return route.rejected;
    const auto* refused = &held_.refused.of_route(route.tag);
    for (const auto& [name, group] : route.sets)
      if (refused->times == 0)
        refused = &held_.refused.of(oci::backend_set{name});
    if (refused->times == 0 || held_.conditions.contains({route.tag, condition_of(entry)}))
      return std::nullopt;
    return reason{cause::refused_by_oci, {refused->words}};
  }

  /// Whether suspending the rule is sure to fail no request that its route answers now.
  bool is_new(const table_entry& entry) const {
    const auto& tag = route_of(entry).tag;
    return placed_.stage == fallback_stage::off
           && (!find_or_empty(held_.routes, tag).policies.contains(policy_)
               || find_or_empty(held_.suspensions, policy_).contains({tag, condition_of(entry)}));
  }

  /// Suspends each later route's new rule, from `first` up to `last`, that would get the refused
  /// entry's requests. Returns whether no other route is left to get any.
  bool suspend_exposed(const table_entry& refused, std::size_t first, std::size_t last,
                       std::map<std::size_t, reason>& suspensions) const {
    bool is_closed = true;
    for (auto at = first; at < last; ++at) {
      const auto& below = *served_[at];
      if (may_forward(below) && below.route != refused.route && meets(refused, below)) {
        if (is_older(refused.route->source, below.route->source) && is_new(below))
          suspensions.emplace(at, reason{cause::takes_refused_requests, {describe_rule(refused)}});
        else if (below.backends() != nullptr)
          is_closed = false;
      }
      if (takes_all_of(below, refused) && !why_refused(below))
        break;
    }
    return is_closed;
  }

  /// A guard must come after each rule whose every request it would take. Returns the first such
  /// position, or nothing if one of those rules leaves the guard no request.
  std::optional<std::size_t> first_harmless(const table_entry& guard, std::size_t rank) const {
    for (auto at = rank; at < served_.size(); ++at) {
      if (!may_forward(*served_[at]) || !takes_all_of(guard, *served_[at]))
        continue;
      if (takes_all_of(*served_[at], guard))
        return std::nullopt;
      rank = at + 1;
    }
    return rank;
  }

  std::optional<std::size_t> position_for_wide_guard(const table_entry& guard,
                                                     std::size_t rank) const {
    const auto from = first_harmless(guard, rank);
    const auto position = from ? first_exposed(guard, *from) : std::nullopt;
    return position && !harms_others(guard, {guard, *position}) ? position : std::nullopt;
  }

  /// Its guard fails the requests that OCI cannot tell from its own, too. So no new one is made
  /// while the proxy is on its way to serve the match.
  void add_for_dropped_match(table_entry entry) {
    const auto rank = static_cast<std::size_t>(
        std::ranges::partition_point(served_,
                                     [&](const auto* each) { return outranks(*each, entry); })
        - served_.begin());
    auto written = std::exchange(entry.match, widened(entry.match));
    entry.placement =
        suspended{entry.rule().why_closed.copy().value_or(reason{cause::rule_rejected}), true};
    if (placed_.stage == fallback_stage::turning_on
        && !find_or_empty(held_.listener_ends, policy_).contains(condition_of(entry)))
      return;
    const auto position = position_for_wide_guard(entry, rank);
    // Without its path or a value, the guard meets rules that the match itself may never meet.
    written.method.clear();
    const bool may_suspend = written == entry.match;
    if (may_suspend)
      suspend_exposed(entry, rank, position.value_or(served_.size()), suspensions_);
    if (position)
      add_guard(std::move(entry), *position, may_suspend ? std::optional{rank} : std::nullopt)
          .may_widen = false;
  }

  refusal_guard& add_guard(table_entry entry, std::size_t position,
                           std::optional<std::size_t> suspends_from) {
    const auto size = size_as_rule(to_condition(entry.hostname, port_, entry.match));
    return guards_.emplace_back(refusal_guard{.entry = std::move(entry),
                                              .position = position,
                                              .size = size,
                                              .suspends_from = suspends_from});
  }

  /// The guard stands as late as it can, so that it takes nothing from rules that its route keeps.
  void add_if_needed(table_entry entry, std::size_t rank) {
    if (const auto position = is_above_kept_rule(entry) ? rank : first_exposed(entry, rank))
      add_guard(std::move(entry), *position, rank);
  }

  std::optional<std::size_t> first_exposed(const table_entry& entry, std::size_t position) const {
    for (; position < served_.size(); ++position) {
      const auto& below = *served_[position];
      if (!below.route && covers(below.hostname, entry.hostname))
        break;
      if (below.route != entry.route && below.backends() != nullptr && meets(entry, below))
        return position;
    }
    return std::nullopt;
  }

  bool is_above_kept_rule(const table_entry& entry) const {
    return std::ranges::any_of(kept_, [&](const auto& each) {
      return each.first != entry.route && meets(entry, each.second)
             && is_more_specific(outline_of(condition_of(entry)), each.second);
    });
  }

  void shorten_to(std::size_t length) {
    for (auto& each : guards_) {
      auto wider = each.entry;
      wider.match = plainest(std::move(wider.match), length);
      if (!each.may_widen || wider.match == each.entry.match || harms_others(wider, each))
        continue;
      each.size = size_as_rule(to_condition(wider.hostname, port_, wider.match));
      each.entry = std::move(wider);
      each.is_widened = true;
    }
  }

  bool harms_others(const table_entry& wider, const refusal_guard& now) const {
    const auto harms = [&](const auto& rule) {
      return meets(wider, rule) && (!meets(now.entry, rule) || takes_all_of(wider, rule));
    };
    return std::ranges::any_of(
               std::span{served_}.subspan(now.position),
               [&](const auto* below) { return below->backends() != nullptr && harms(*below); })
           || std::ranges::any_of(kept_, [&](const auto& each) {
                return each.first != wider.route && harms(each.second);
              });
  }

  void do_without(const refusal_guard& guard, refusal_guards& chosen) const {
    if (!guard.suspends_from
        || !suspend_exposed(guard.entry, *guard.suspends_from, served_.size(), chosen.suspensions))
      chosen.shortfalls[guard.entry.route->meta.key].insert(cause::falls_to_broader_route);
  }

  /// The oldest route's go first, and guards that have become the same count once.
  refusal_guards choose(oci::policy_size used, const oci::limits& limits) const {
    refusal_guards chosen{.suspensions = suspensions_};
    std::map<std::pair<std::size_t, std::string>, bool> has_room;
    for (const auto& each : guards_) {
      const auto [known, is_first] = has_room.try_emplace(
          {each.position, condition_of(each.entry)}, (used + chosen.size + each.size).fits(limits));
      if (!known->second)
        do_without(each, chosen);
      else if (each.is_widened)
        chosen.shortfalls[each.entry.route->meta.key].insert(cause::guarded_too_widely);
      if (is_first)
        (known->second ? chosen.size : chosen.lacking) += each.size;
      if (is_first && known->second)
        chosen.guards.push_back(each);
    }
    return chosen;
  }

  const placement& placed_;
  int port_;
  std::string policy_;
  const observed_usage& held_;
  std::vector<const table_entry*> served_;
  /// The old rules that rejected routes keep.
  std::vector<std::pair<shared<route_report>, outline>> kept_;
  std::vector<refusal_guard> guards_;
  /// Those that do not depend on how many guards fit.
  std::map<std::size_t, reason> suspensions_;
};

} // namespace

refusal_guards guards_for_refused(const placement& placed, int port, oci::policy_size used,
                                  const observed_usage& held, const names& naming,
                                  const oci::limits& limits) {
  if (held.refused.of_route({}).times > 1)
    return {};
  return guard_maker{placed, port, held, naming}.fit(used, limits);
}

void suspend_rules(route_table& table, const refusal_guards& made) {
  for (const auto& [position, why] : made.suspensions)
    table[position].placement = suspended{why};
}

void insert_guards(route_table& table, std::vector<refusal_guard> guards) {
  std::ranges::stable_sort(guards, {}, &refusal_guard::position);
  for (auto& each : guards | std::views::reverse)
    table.insert(table.begin() + static_cast<std::ptrdiff_t>(each.position), std::move(each.entry));
}

} // namespace troupe::rules
