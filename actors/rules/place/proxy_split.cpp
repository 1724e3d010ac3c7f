#include "actors/rules/place/proxy_split.hpp"

#include "actors/rules/core/age.hpp"
#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/hostnames.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

/// One entry of a port's table, as OCI would have it: as a rule of its own, or as a guard.
struct slot {
  table_entry* entry;
  route_match match;
  std::vector<plain_test> paths;
  std::string condition;
  std::size_t cost;
  /// OCI has a rule or a guard for it.
  bool is_written = false;

  const std::string& host() const { return entry->hostname; }
};

slot slot_for(table_entry& entry, int port) {
  auto match = widened(entry.match);
  const auto condition = to_condition(entry.hostname, port, match);
  auto paths = path_tests(match);
  return {&entry, std::move(match), std::move(paths), print(condition), cost(condition)};
}

/// Headers are not compared: one may be sent twice, and so meet two tests that look exclusive.
bool may_meet(const slot& one, const slot& other) {
  return (covers(one.host(), other.host()) || covers(other.host(), one.host()))
         && std::ranges::any_of(one.paths, [&](const plain_test& path) {
              return std::ranges::any_of(other.paths,
                                         [&](const auto& each) { return overlap(path, each); });
            });
}

struct port_budget {
  std::vector<slot> slots;
  std::size_t tests = 0;
  bool guards_hosts = false;
};

/// Where a rule is in the tables.
using position = std::pair<int, std::size_t>;

struct rule_candidate {
  placed_route* route = nullptr;
  std::size_t index = 0;
  std::vector<position> positions;
  std::string set;
  /// The least comes first.
  std::tuple<bool, bool, bool, bool> standing;

  const lowered_rule& rule() const { return route->report->rules[index]; }
};

/// What one more rule on OCI would add to a port's policy.
struct addition {
  std::set<std::size_t> slots;
  bool guards_hosts = false;
};

class rule_splitter {
public:
  rule_splitter(placement& placed, const port_plans& ports, const observed_usage& held,
                const names& naming, const oci::limits& limits, std::set<std::string>& sets)
      : placed_(placed),
        ports_(ports),
        held_(held),
        naming_(naming),
        limits_(limits),
        sets_(sets) {}

  void split_all() {
    for (auto& [port, table] : placed_.tables)
      add_port(port, table);
    std::vector<rule_candidate*> eligible;
    for (auto& [key, rule] : candidates_) {
      if (const auto why = why_never(rule))
        send_to_proxy(rule, *why);
      else
        eligible.push_back(&rule);
    }
    backlog_ = count_backlog();
    placed_.awaits_proxy_check = std::ranges::any_of(eligible, [&](const auto* rule) {
      return suits_proxy(*rule) && awaits_proxy_check(as_placeable(*rule), held_.facts);
    });
    for (auto* rule : eligible)
      assess_standing(*rule);
    sort_by_age(eligible, [](const auto* rule) -> auto& { return rule->route->report->source; });
    std::ranges::stable_sort(eligible, {}, &rule_candidate::standing);
    // All are judged for this before any is placed, so that the order of placing plays no part.
    for (auto* rule : filtered(eligible, [&](auto* each) { return is_hidden(*each); }))
      send_to_proxy(*rule, {cause::hidden_by_guard});
    keep_sessions_together(eligible);
    for (auto* rule : eligible)
      if (!rule->route->proxied_rules.contains(rule->index))
        try_on_oci(*rule);
    mark_guards();
  }

private:
  void add_port(int port, route_table& table) {
    auto& budget = budgets_[port];
    if (std::ranges::any_of(table, [](auto& each) { return each.route && each.rule().backends; }))
      ++writes_to_move_;
    budget.tests = find_or_empty(held_.frozen_tests, naming_.for_port(port));
    std::vector<std::string> ended;
    for (auto& entry : table) {
      const auto is_beyond = [&](const std::string& end) { return covers(end, entry.hostname); };
      if (std::ranges::any_of(ended, is_beyond)) {
        entry.placement = on_proxy{{cause::host_taken_by_narrower_listener}};
        continue;
      }
      if (entry.route) {
        auto& rule = candidates_[{entry.route->meta.key, entry.rule_index}];
        rule.route = &placed_.routes.at(entry.route->meta.key);
        rule.index = entry.rule_index;
        rule.positions.emplace_back(port, budget.slots.size());
      } else {
        ended.push_back(entry.hostname);
        entry.placement = on_proxy{{cause::oci_cannot_answer_404}};
      }
      budget.slots.push_back(slot_for(entry, port));
    }
  }

  std::optional<reason> why_never(const rule_candidate& rule) const {
    const auto& group = rule.rule().backends;
    if (rule.rule().why_inexact)
      return rule.rule().why_inexact;
    if (!group)
      return reason{cause::no_backend};
    const bool is_grpc = std::ranges::any_of(rule.positions, [&](const position& at) {
      return ports_.at(at.first).protocol == oci::grpc_protocol;
    });
    if (is_grpc && !group->tls)
      return reason{cause::grpc_to_plaintext};
    return suits_proxy(rule) ? why_not_direct(as_placeable(rule), held_.facts) : std::nullopt;
  }

  static bool suits_proxy(const rule_candidate& rule) {
    return rule.rule().proxied && !rule.rule().proxied->why_oci_only;
  }

  placeable_rule as_placeable(const rule_candidate& rule) const {
    const auto& group = *rule.rule().backends;
    const auto set = naming_.backend_set(group);
    return {group,
            set,
            rule.route->mode,
            held_.sets.contains(set),
            held_.destinations.contains({rule.route->tag, set}),
            writes_to_move_,
            backlog_};
  }

  /// The rules that are to leave OCI have been sent to the proxy by now.
  int count_backlog() const {
    std::set<std::string> drains;
    bool has_move = false;
    for (const auto& [key, rule] : candidates_) {
      const auto set = rule.rule().backends ? naming_.backend_set(*rule.rule().backends) : "";
      if (!held_.destinations.contains({rule.route->tag, set}))
        continue;
      if (rule.route->proxied_rules.contains(rule.index))
        has_move = true;
      else if (held_.facts.undrained_sets.contains(set))
        drains.insert(set);
    }
    return static_cast<int>(drains.size()) + (has_move ? writes_to_move_ : 0);
  }

  /// A rule stays where it is, and an edited one keeps its set. It goes by what OCI holds, so a new
  /// leader reaches the same answer. Those that need no new guard come first, for a rule that is
  /// only a guard looks held too, and it must not put out one that is.
  void assess_standing(rule_candidate& rule) const {
    const auto& tag = rule.route->tag;
    rule.set = naming_.backend_set(*rule.rule().backends);
    const bool is_held = held_.sets.contains(rule.set)
                         && std::ranges::all_of(rule.positions, [&](const position& at) {
                              return is_in_oci(slot_at(at));
                            });
    const bool is_reached = held_.destinations.contains({tag, rule.set});
    const auto& full = rule.rule().proxied;
    rule.standing = {!is_held || lacks_a_guard(rule), !is_held, !is_reached,
                     !full || !full->why_oci_only};
  }

  bool is_in_oci(const slot& each) const {
    const auto& route = each.entry->route;
    return held_.conditions.contains(
        {route ? placed_.routes.at(route->meta.key).tag : route_tag{}, each.condition});
  }

  bool lacks_a_guard(const rule_candidate& rule) const {
    for (const auto& [port, more] : additions_for(rule)) {
      for (const auto index : more.slots)
        if (!is_in_oci(slot_at({port, index})))
          return true;
      if (more.guards_hosts
          && !held_.conditions.contains(
              {route_tag{}, print(unusual_port_conditions(port).front())}))
        return true;
    }
    return false;
  }

  /// On OCI it would take a slot, and a guard would leave it no request.
  bool is_hidden(const rule_candidate& rule) const {
    return std::ranges::all_of(rule.positions, [&](const position& at) {
      const auto& slots = budgets_.at(at.first).slots;
      const auto& own = slot_at(at);
      return std::any_of(slots.data(), &own, [&](const slot& above) {
        return above.entry->proxied() != nullptr && covers(above.host(), own.host())
               && may_meet(above, own) && shadows(above.match, own.match);
      });
    });
  }

  /// OCI and the proxy would each keep a client on a pod of their own choosing.
  void keep_sessions_together(const std::vector<rule_candidate*>& eligible) {
    std::set<service_port> proxied;
    for (const auto& [key, rule] : candidates_)
      if (rule.route->proxied_rules.contains(rule.index) && rule.rule().proxied)
        for (const auto& each : rule.rule().proxied->backends)
          if (each.destination && held_.sticky_ports.contains(each.destination->target))
            proxied.insert(each.destination->target);
    const auto is_proxied = [&](const weighted_backend& each) {
      return proxied.contains(each.target);
    };
    for (auto* rule : eligible)
      if (!rule->route->proxied_rules.contains(rule->index)
          && std::ranges::any_of(rule->rule().backends->members, is_proxied))
        send_to_proxy(*rule, {cause::sessions_kept_on_proxy});
  }

  void try_on_oci(rule_candidate& rule) {
    if (!sets_.contains(rule.set) && sets_.size() >= limits_.backend_sets) {
      send_to_proxy(rule, {cause::no_room_for_set, {std::to_string(limits_.backend_sets)}});
      return;
    }
    const auto additions = additions_for(rule);
    if (!std::ranges::all_of(additions,
                             [&](const auto& each) { return fits(each.first, each.second); })) {
      send_to_proxy(
          rule, {cause::no_room_for_conditions, {std::to_string(limits_.conditions_per_policy)}});
      return;
    }
    const bool is_rolling =
        suits_proxy(rule) && awaits_end_of_rollout(as_placeable(rule), held_.facts);
    const bool can_probe = fits_probe(rule, additions);
    if (is_rolling && !can_probe) {
      send_to_proxy(rule, {cause::awaiting_end_of_rollout});
      return;
    }
    reserve(rule, additions);
    if (can_probe && suits_proxy(rule) && awaits_health_check(as_placeable(rule), held_.facts))
      add_probe(rule, {cause::awaiting_health_check});
    else if (is_rolling)
      add_probe(rule, {cause::awaiting_end_of_rollout});
  }

  void reserve(const rule_candidate& rule, const std::map<int, addition>& additions) {
    for (const auto& [port, more] : additions) {
      auto& budget = budgets_.at(port);
      budget.tests += cost_of(port, more);
      budget.guards_hosts = budget.guards_hosts || more.guards_hosts;
      for (const auto index : more.slots)
        budget.slots[index].is_written = true;
    }
    sets_.insert(rule.set);
    rule.route->sets.emplace(rule.set, *rule.rule().backends);
    placed_.sets.emplace(rule.set, *rule.rule().backends);
  }

  bool fits_probe(const rule_candidate& rule, const std::map<int, addition>& additions) const {
    const auto port = rule.positions.front().first;
    return fits(port, additions.at(port), cost(probe_condition(rule.set)));
  }

  /// The rule has its room on OCI, but is only its own guard so far.
  void add_probe(const rule_candidate& rule, const reason& why) {
    const auto& first = rule.positions.front();
    budgets_.at(first.first).tests += cost(probe_condition(rule.set));
    rule.route->probed_rules.insert(rule.index);
    send_to_proxy(rule, why);
    std::get<on_proxy>(slot_at(first).entry->placement).is_probed = true;
  }

  /// Whatever is above it and may meet it needs a rule of its own, or a guard; the two cost the
  /// same. So a rule that does not fit now never would by coming later.
  std::map<int, addition> additions_for(const rule_candidate& rule) const {
    std::map<int, addition> additions;
    for (const auto& [port, own_index] : rule.positions) {
      const auto& slots = budgets_.at(port).slots;
      const auto& own = slots[own_index];
      auto& more = additions[port];
      if (!own.is_written)
        more.slots.insert(own_index);
      for (std::size_t index = 0; index < own_index; ++index) {
        if (!may_meet(slots[index], own))
          continue;
        if (!slots[index].is_written)
          more.slots.insert(index);
        more.guards_hosts =
            more.guards_hosts || (own.host().empty() && is_wildcard(slots[index].host()));
      }
    }
    return additions;
  }

  std::size_t cost_of(int port, const addition& more) const {
    const auto& budget = budgets_.at(port);
    const auto tests = sum_of(more.slots, [&](auto index) { return budget.slots[index].cost; });
    const bool adds_guards = more.guards_hosts && !budget.guards_hosts;
    return tests + (adds_guards ? sum_of(unusual_port_conditions(port), cost) : 0);
  }

  bool fits(int port, const addition& more, std::size_t spare = 0) const {
    return budgets_.at(port).tests + cost_of(port, more) + spare <= limits_.conditions_per_policy;
  }

  void send_to_proxy(const rule_candidate& rule, const reason& why) {
    rule.route->proxied_rules[rule.index] = why;
    for (const auto& at : rule.positions)
      slot_at(at).entry->placement = on_proxy{why};
    if (const auto& proxied = rule.rule().proxied; proxied && proxied->why_oci_only)
      rule.route->suspension = {
          cause::rule_gets_500, {std::to_string(rule.index)}, {why, *proxied->why_oci_only}};
  }

  void mark_guards() {
    for (auto& [port, budget] : budgets_) {
      for (auto& each : budget.slots)
        if (auto* proxied = std::get_if<on_proxy>(&each.entry->placement))
          proxied->is_guarded = each.is_written;
      if (budget.guards_hosts)
        placed_.ports_that_guard_hosts.insert(port);
      note_guarded_routes(budget);
    }
  }

  void note_guarded_routes(const port_budget& budget) {
    std::vector<const slot*> guards;
    for (const auto& each : budget.slots) {
      if (!each.is_written || !each.entry->route)
        continue;
      auto& route = placed_.routes.at(each.entry->route->meta.key);
      if (each.entry->is_guarded())
        guards.push_back(&each);
      else
        for (const auto* guard : guards)
          if (guard->entry->route != route.report && may_meet(*guard, each))
            route.guarded_by.insert(tag_of(guard->entry->route->id()));
    }
  }

  const slot& slot_at(const position& at) const { return budgets_.at(at.first).slots[at.second]; }

  placement& placed_;
  const port_plans& ports_;
  const observed_usage& held_;
  const names& naming_;
  const oci::limits& limits_;
  std::set<std::string>& sets_;
  std::map<int, port_budget> budgets_;
  std::map<std::pair<object_key, std::size_t>, rule_candidate> candidates_;
  /// The writes that it takes to move every rule to the proxy, and the drains and moves yet to be
  /// written.
  int writes_to_move_ = 0;
  int backlog_ = 0;
};

} // namespace

void split_rules(placement& placed, const port_plans& ports, const observed_usage& held,
                 const names& naming, const oci::limits& limits, std::set<std::string>& sets) {
  rule_splitter{placed, ports, held, naming, limits, sets}.split_all();
}

} // namespace troupe::rules
