#include "actors/rules/place/proxy_split.hpp"

#include "actors/rules/core/age.hpp"
#include "actors/rules/core/condition_language.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/place/host_guards.hpp"
#include "actors/rules/place/proxy_needs.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

route_tag tag_or_none(const placed_route* route) {
  return route != nullptr ? route->tag : route_tag{};
}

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
    const auto told_of_clients = needs_.ports_told_of_clients();
    const auto told_of_users = needs_.ports_told_of_users();
    std::vector<rule_candidate*> eligible;
    for (auto& rule : candidates_.rules) {
      if (held_.facts.is_proxy_down())
        set_passed_ports_aside(rule);
      if (auto why = needs_.why_never(rule))
        send_to_proxy(rule, std::move(*why));
      else if (const auto& kept_off = why_kept_off_oci(rule))
        send_to_proxy(rule, kept_off);
      else
        eligible.push_back(&rule);
    }
    if (!eligible.empty())
      place_on_oci(std::move(eligible), told_of_clients, told_of_users);
    mark_guards();
    for (const auto& rule : candidates_.rules)
      rule.route->guards_a_policy |=
          candidates_.could_bypass(rule) || leads_to(told_of_users, rule);
  }

private:
  /// As many of them as it has room for. The others go to the proxy.
  void place_on_oci(std::vector<rule_candidate*> eligible,
                    const std::set<service_port>& told_of_clients,
                    const std::set<service_port>& told_of_users) {
    for (auto& [port, budget] : candidates_.budgets)
      for (auto& each : budget.slots)
        each.set_match(match_on_oci(*each.entry, each.route));
    backlog_ = count_backlog();
    placed_.awaits_proxy_check = std::ranges::any_of(eligible, [&](const auto* rule) {
      return suits_proxy(rule->rule()) && awaits_proxy_check(as_placeable(*rule), held_.facts);
    });
    for (auto* rule : eligible)
      assess_standing(*rule);
    sort_by_age(eligible, [](const auto* rule) -> auto& { return rule->route->report->source; });
    std::ranges::stable_sort(eligible, {}, &rule_candidate::standing);
    // All are judged for this before any is placed, so that the order of placing plays no part.
    for (auto* rule : hidden_among(eligible))
      send_to_proxy(*rule, reason{cause::hidden_by_guard});
    send_rules_for(told_of_clients, eligible, {cause::client_cert_header_guarded});
    send_rules_for(told_of_users, eligible, {cause::identity_header_guarded});
    send_rules_for(needs_.sticky_ports_on_proxy(), eligible, {cause::sessions_kept_on_proxy});
    for (auto* rule : eligible)
      if (!rule->route->proxied_rules.contains(rule->index))
        try_on_oci(*rule);
  }

  /// So that OCI can serve the rule on its other ports.
  void set_passed_ports_aside(rule_candidate& rule) {
    const auto is_passed = [&](const position& at) { return placed_.is_passed(at.first); };
    if (std::ranges::all_of(rule.positions, is_passed))
      return;
    for (const auto& at : filtered(rule.positions, is_passed))
      slot_at(at).entry->placement = on_proxy{reason{cause::port_passed_through}};
    std::erase_if(rule.positions, is_passed);
  }

  /// By `placement`. The rules that lead to one set share the answer, and its words.
  boxed<reason> why_kept_off_oci(const rule_candidate& rule) {
    if (!suits_proxy(rule.rule()))
      return {};
    const auto [known, is_new] =
        rule.set->why_kept_off.try_emplace({rule.route->mode, is_reached(rule)});
    if (is_new)
      if (auto why = why_not_direct(as_placeable(rule), held_.facts))
        known->second = std::move(*why);
    return known->second;
  }

  /// For a rule of the route, or for its guard.
  const refusal& refusal_of(const placed_route* route) const {
    return held_.refused.of_route(tag_or_none(route));
  }

  /// What OCI tests for the entry: as much of its match as it can, or once it has refused that, as
  /// little. A rule that only OCI can serve keeps its whole match.
  route_match match_on_oci(const table_entry& entry, const placed_route* route) const {
    if (entry.route && !suits_proxy(entry.rule()) && !why_oci_cannot_test(entry.match))
      return entry.match;
    return refusal_of(route).times > 0 ? plainest(widened(entry.match)) : widened(entry.match);
  }

  std::optional<reason> why_guards_fail(const rule_candidate& rule,
                                        const std::map<int, addition>& additions) const {
    for (const auto& [port, more] : additions) {
      if (const auto& refused = held_.refused.of_route({});
          refused.times > 0 && !more.guarded_hostnames.empty())
        return reason{cause::guard_refused_by_oci, {refused.words}};
      for (const auto index : more.slots) {
        const auto* const owner = slot_at({port, index}).route;
        const auto& refused = refusal_of(owner);
        if (owner != rule.route && refused.times > (owner != nullptr ? 1 : 0))
          return reason{cause::guard_refused_by_oci, {refused.words}};
      }
      if (const auto size = candidates_.budgets.at(port).used_with(more); !size.fits(limits_))
        return reason{cause::no_room_for_conditions, {size.limit_passed(limits_)}};
    }
    return std::nullopt;
  }

  placeable_rule as_placeable(const rule_candidate& rule) const {
    return {*rule.rule().backends,
            rule.set->name,
            rule.route->mode,
            held_.sets.contains(rule.set->name),
            is_reached(rule),
            candidates_.writes_to_move,
            backlog_};
  }

  /// Whether OCI sends the route's requests to the rule's set now.
  bool is_reached(const rule_candidate& rule) const {
    return held_.routes.contains(rule.route->tag)
           && held_.destinations.contains({rule.route->tag, rule.set->name});
  }

  /// The rules that are to leave OCI have been sent to the proxy by now.
  int count_backlog() const {
    std::set<std::string> drains;
    bool has_move = false;
    for (const auto& rule : candidates_.rules) {
      if (!is_reached(rule))
        continue;
      if (rule.route->proxied_rules.contains(rule.index))
        has_move = true;
      else if (held_.facts.undrained_sets.contains(rule.set->name))
        drains.insert(rule.set->name);
    }
    return static_cast<int>(drains.size()) + (has_move ? candidates_.writes_to_move : 0);
  }

  /// A rule stays where it is, and an edited one keeps its set. It goes by what OCI holds, so a new
  /// leader reaches the same answer. Those that need no new guard come first, for a rule that is
  /// only a guard looks held too, and it must not put out one that is.
  void assess_standing(rule_candidate& rule) const {
    const bool is_held =
        held_.routes.contains(rule.route->tag) && held_.sets.contains(rule.set->name)
        && std::ranges::all_of(rule.positions, [&](const position& at) { return is_in_oci(at); });
    const auto& full = rule.rule().proxied;
    rule.standing = {!is_held || lacks_a_guard(rule), !is_held, !is_reached(rule),
                     !full || !full->why_oci_only};
  }

  bool is_in_oci(const position& at) const {
    return held_.conditions.contains(
        {tag_or_none(slot_at(at).route),
         print(candidates_.budgets.at(at.first).condition_of(at.second))});
  }

  bool lacks_a_guard(const rule_candidate& rule) const {
    for (const auto& [port, more] : additions_for(rule)) {
      for (const auto index : more.slots)
        if (!is_in_oci({port, index}))
          return true;
      for (const auto& guard : host_guards(more.guarded_hostnames, port, true))
        if (!held_.conditions.contains({route_tag{}, print(guard.condition)}))
          return true;
    }
    return false;
  }

  /// On OCI such a rule would take a slot, and a guard would leave it no request.
  std::vector<rule_candidate*> hidden_among(const std::vector<rule_candidate*>& eligible) const {
    const auto is_proxied = [](const slot& each) { return each.entry->proxied() != nullptr; };
    std::map<int, overlap_index> guards;
    for (const auto& [port, budget] : candidates_.budgets)
      if (!eligible.empty() && std::ranges::any_of(budget.slots, is_proxied))
        guards.emplace(port, budget.index_of(is_proxied));
    const auto is_hidden = [&](const position& at) {
      const auto& own = slot_at(at);
      return guards.contains(at.first)
             && guards.at(at.first).any_of(at.second, [&](std::size_t index) {
                  const auto& other = slot_at({at.first, index});
                  return index < at.second && covers(other.host(), own.host())
                         && shadows(other.match, own.match);
                });
    };
    return filtered(eligible,
                    [&](auto* rule) { return std::ranges::all_of(rule->positions, is_hidden); });
  }

  static bool leads_to(const std::set<service_port>& targets, const rule_candidate& rule) {
    if (targets.empty())
      return false;
    const auto& group = rule.rule().backends;
    return group && std::ranges::any_of(group->members, [&](const weighted_backend& each) {
             return targets.contains(each.target);
           });
  }

  void send_rules_for(const std::set<service_port>& targets,
                      const std::vector<rule_candidate*>& eligible, const reason& why) {
    for (auto* rule : eligible)
      if (!rule->route->proxied_rules.contains(rule->index) && leads_to(targets, *rule))
        send_to_proxy(*rule, why);
  }

  void try_on_oci(rule_candidate& rule) {
    if (!sets_.contains(rule.set->name) && sets_.size() >= limits_.backend_sets) {
      send_to_proxy(rule, no_room_for_set_);
      return;
    }
    // Its own slots come first, since once the policy is full that spares the search for guards.
    auto additions = own_slots_of(rule);
    auto why = why_guards_fail(rule, additions);
    if (!why)
      why = why_guards_fail(rule, additions = additions_for(rule));
    if (why) {
      send_to_proxy(rule, *why);
      return;
    }
    const bool has_choice = suits_proxy(rule.rule());
    const auto why_not_yet =
        has_choice ? why_not_direct_yet(as_placeable(rule), held_.facts) : std::nullopt;
    const bool can_probe = fits_probe(rule, additions);
    if (why_not_yet && !can_probe) {
      send_to_proxy(rule, *why_not_yet);
      return;
    }
    reserve(rule, additions);
    if (why_not_yet)
      add_probe(rule, *why_not_yet);
    else if (can_probe && has_choice && awaits_health_check(as_placeable(rule), held_.facts))
      add_probe(rule, {cause::awaiting_health_check});
  }

  void reserve(const rule_candidate& rule, const std::map<int, addition>& additions) {
    for (const auto& [port, more] : additions)
      candidates_.budgets.at(port).reserve(more);
    sets_.insert(rule.set->name);
    rule.route->sets.emplace(rule.set->name, *rule.rule().backends);
    placed_.sets.emplace(rule.set->name, *rule.rule().backends);
  }

  bool fits_probe(const rule_candidate& rule, const std::map<int, addition>& additions) const {
    const auto port = rule.positions.front().first;
    return (candidates_.budgets.at(port).used_with(additions.at(port))
            + size_as_rule(probe_condition(rule.set->name)))
        .fits(limits_);
  }

  /// The rule has its room on OCI, but is only its own guard so far.
  void add_probe(const rule_candidate& rule, const reason& why) {
    const auto& first = rule.positions.front();
    candidates_.budgets.at(first.first).used += size_as_rule(probe_condition(rule.set->name));
    rule.route->probed_rules.insert(rule.index);
    send_to_proxy(rule, why);
    std::get<on_proxy>(slot_at(first).entry->placement).is_probed = true;
  }

  std::map<int, addition> own_slots_of(const rule_candidate& rule) const {
    std::map<int, addition> additions;
    for (const auto& at : rule.positions)
      if (!slot_at(at).is_written)
        additions[at.first].slots.insert(at.second);
    return additions;
  }

  std::map<int, addition> additions_for(const rule_candidate& rule) const {
    std::map<int, addition> additions;
    for (const auto& [port, index] : rule.positions)
      candidates_.budgets.at(port).add_needs_of(index, additions[port], limits_);
    return additions;
  }

  void send_to_proxy(const rule_candidate& rule, const boxed<reason>& why) {
    rule.route->proxied_rules[rule.index] = why;
    for (const auto& at : rule.positions)
      slot_at(at).entry->placement = on_proxy{why};
    if (const auto& proxied = rule.rule().proxied; proxied && proxied->why_oci_only)
      rule.route->suspension = {
          cause::rule_gets_500, {std::to_string(rule.index)}, {*why, *proxied->why_oci_only}};
  }

  void mark_guards() {
    for (auto& [port, budget] : candidates_.budgets) {
      for (auto& each : budget.slots)
        if (auto* proxied = std::get_if<on_proxy>(&each.entry->placement);
            proxied != nullptr && each.is_written)
          proxied->guard = each.match;
      placed_.guarded_hostnames[port] = budget.guarded_hostnames;
      note_guarded_routes(budget);
    }
  }

  void note_guarded_routes(const policy_budget& budget) {
    std::vector<const slot*> guards;
    for (const auto& each : budget.slots) {
      if (!each.is_written || !each.entry->route)
        continue;
      auto& route = *each.route;
      if (each.entry->is_guarded())
        guards.push_back(&each);
      else
        for (const auto* guard : guards)
          if (guard->entry->route != route.report && may_meet(*guard, each))
            route.guarded_by.insert(guard->route->tag);
    }
  }

  const slot& slot_at(const position& at) const { return candidates_.slot_at(at); }

  placement& placed_;
  const port_plans& ports_;
  const observed_usage& held_;
  const names& naming_;
  const oci::limits& limits_;
  std::set<std::string>& sets_;
  boxed<reason> no_room_for_set_{
      reason{cause::no_room_for_set, {std::to_string(limits_.backend_sets)}}};
  rule_candidates candidates_{placed_, held_, naming_};
  proxy_needs needs_{candidates_, placed_, ports_, held_, naming_};
  /// The drains and moves yet to be written.
  int backlog_ = 0;
};

} // namespace

void split_rules(placement& placed, const port_plans& ports, const observed_usage& held,
                 const names& naming, const oci::limits& limits, std::set<std::string>& sets) {
  rule_splitter{placed, ports, held, naming, limits, sets}.split_all();
}

} // namespace troupe::rules
