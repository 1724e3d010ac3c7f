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

using entry_test = bool (*)(const table_entry&);

bool forwards(const table_entry& entry) {
  return entry.backends() != nullptr;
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

  /// Whether the rule may be serving already. OCI holds a suspended one as a guard, not as its
  /// route's.
  bool is_established(const table_entry& entry) const {
    if (placed_.stage != fallback_stage::off || held_.inherited_policies.contains(policy_))
      return true;
    const auto& tag = route_of(entry).tag;
    const auto condition = condition_of(entry);
    const auto is_alike = [own = outline_of(condition)](const outline& each) {
      return each.match == own.match && overlap(each.hostname, own.hostname);
    };
    return !find_or_empty(held_.guards, policy_).contains({tag, condition})
           && std::ranges::any_of(find_or_empty(find_or_empty(held_.routes, tag).outlines, policy_),
                                  is_alike);
  }

  /// Suspends the rules from `first` up to `last` that would get the entry's requests. As in any
  /// conflict the older route wins, but a rule that serves is never put out. Returns whether none
  /// is left.
  bool suspend_exposed(const table_entry& refused, std::size_t first, std::size_t last,
                       std::map<std::size_t, reason>& suspensions,
                       entry_test answers = forwards) const {
    bool is_closed = true;
    for (auto at = first_exposed(refused, first, answers); at && *at < last;
         at = first_exposed(refused, *at + 1, answers)) {
      const auto& broader = *served_[*at];
      if (is_older(refused.route->source, broader.route->source) && !is_established(broader))
        suspensions.emplace(*at, reason{cause::takes_refused_requests, {describe_rule(refused)}});
      else
        is_closed = false;
      if (takes_all_of(broader, refused))
        break;
    }
    return is_closed;
  }

  /// OCI redirects before it routes, so no guard comes ahead of a redirect.
  void suspend_redirects(const table_entry& refused, std::size_t rank) {
    suspend_exposed(refused, rank, served_.size(), suspensions_, is_redirect);
  }

  /// The place behind each rule that the guard would take whole, or nothing if one of those leaves
  /// it no request.
  std::optional<std::size_t> first_harmless(const table_entry& guard, std::size_t rank) const {
    for (auto at = rank; at < served_.size(); ++at) {
      if (!forwards(*served_[at]) || !takes_all_of(guard, *served_[at]))
        continue;
      if (takes_all_of(*served_[at], guard))
        return std::nullopt;
      rank = at + 1;
    }
    return rank;
  }

  /// Its guard fails the requests that OCI cannot tell from its own, too. So it spares every rule
  /// that it would take whole, and no new one is made while the proxy is on its way.
  void add_for_dropped_match(table_entry entry) {
    const auto rank = static_cast<std::size_t>(
        std::ranges::partition_point(served_,
                                     [&](const auto* each) { return outranks(*each, entry); })
        - served_.begin());
    const auto written = std::exchange(entry.match, widened(entry.match));
    entry.placement =
        suspended{entry.rule().why_closed.value_or(reason{cause::rule_rejected}), true};
    if (placed_.stage == fallback_stage::turning_on
        && !find_or_empty(held_.listener_ends, policy_).contains(condition_of(entry)))
      return;
    auto position = first_harmless(entry, rank);
    if (position)
      position = first_exposed(entry, *position);
    if (position && harms_others(entry, {entry, *position}))
      position.reset();
    // A pattern could match anywhere, so one route would suspend every later one on its listener.
    if (written.path == entry.match.path && written.path_type == entry.match.path_type) {
      suspend_redirects(entry, rank);
      suspend_exposed(entry, rank, position.value_or(served_.size()), suspensions_);
    }
    if (position)
      add_guard(std::move(entry), *position).may_widen = false;
  }

  refusal_guard& add_guard(table_entry entry, std::size_t position) {
    const auto size = size_as_rule(to_condition(entry.hostname, port_, entry.match));
    return guards_.emplace_back(std::move(entry), position, size);
  }

  /// The guard stands as late as it can, so that it takes nothing from rules that its route keeps.
  void add_if_needed(table_entry entry, std::size_t rank) {
    suspend_redirects(entry, rank);
    if (const auto position = is_above_kept_rule(entry) ? rank : first_exposed(entry, rank))
      add_guard(std::move(entry), *position);
  }

  std::optional<std::size_t> first_exposed(const table_entry& entry, std::size_t position,
                                           entry_test answers = forwards) const {
    for (; position < served_.size(); ++position) {
      const auto& below = *served_[position];
      if (!below.route && covers(below.hostname, entry.hostname))
        break;
      if (below.route != entry.route && answers(below) && meets(entry, below))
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
    return std::ranges::any_of(std::span{served_}.subspan(now.position),
                               [&](const auto* below) { return forwards(*below) && harms(*below); })
           || std::ranges::any_of(kept_, [&](const auto& each) {
                return each.first != wider.route && harms(each.second);
              });
  }

  /// The oldest route's go first, and guards that have become the same count once.
  refusal_guards choose(oci::policy_size used, const oci::limits& limits) const {
    refusal_guards chosen{.suspensions = suspensions_};
    std::map<std::pair<std::size_t, std::string>, bool> has_room;
    for (const auto& each : guards_) {
      const auto [known, is_new] = has_room.try_emplace(
          {each.position, condition_of(each.entry)}, (used + chosen.size + each.size).fits(limits));
      if (!known->second
          && !suspend_exposed(each.entry, each.position, served_.size(), chosen.suspensions))
        chosen.shortfalls[each.entry.route->meta.key] = cause::falls_to_broader_route;
      else if (known->second && each.is_widened)
        chosen.shortfalls.emplace(each.entry.route->meta.key, cause::guarded_too_widely);
      if (is_new)
        (known->second ? chosen.size : chosen.lacking) += each.size;
      if (is_new && known->second)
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

void suspend_broader_rules(route_table& table, const refusal_guards& made) {
  for (const auto& [position, why] : made.suspensions)
    table[position].placement = suspended{why, true};
}

void insert_guards(route_table& table, std::vector<refusal_guard> guards) {
  std::ranges::stable_sort(guards, {}, &refusal_guard::position);
  for (auto& each : guards | std::views::reverse)
    table.insert(table.begin() + static_cast<std::ptrdiff_t>(each.position), std::move(each.entry));
}

} // namespace troupe::rules
