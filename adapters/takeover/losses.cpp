#include "actors/rules/core/age.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/resolve/attach.hpp"
#include "actors/rules/status/reasons.hpp"
#include "adapters/takeover/audit.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::takeover {
namespace {

/// The oldest of the routes that name the listener, since the old controller too gave it to one.
rule_origin origin_of_stream(const existing_setup& found, const listener& listener) {
  rule_origin origin;
  for (const auto& each : found.routes) {
    const bool names_it = std::ranges::any_of(each->parents, [&](const parent_ref& parent) {
      return parent.resolved_from(each->meta.key.ns) == found.subject->meta.key
             && (parent.section_name.empty() || parent.section_name == listener.name)
             && parent.port.value_or(listener.port) == listener.port;
    });
    if (names_it && each->route_kind().name == listener.protocol + "Route"
        && (!origin.source || rules::is_older(each->meta, origin.source->meta)))
      origin.source = each;
  }
  return origin;
}

class loss_finder {
public:
  loss_finder(const existing_setup& found, const takeover_plan& next)
      : found_(found), placed_(next.plan.placed), desired_(next.plan.desired) {}

  std::optional<std::string> why_lost(const old_rule& old) const {
    const auto& [source, index] = old.origin;
    if (!source)
      return "no route of this Gateway accounts for it";
    const auto& listeners = found_.input.intent->listeners;
    const auto listener = std::ranges::find(listeners, old.spec.name, &listener::name);
    if (listener == listeners.end() || listener->port != old.spec.port)
      return "its listener is not valid on that port; `troupe plan` with the annotation set says "
             "why";
    if (auto why = why_not_listening(*listener))
      return why;

    const auto report = std::ranges::find(found_.input.routes, source->id(), &route_report::id);
    if (report == found_.input.routes.end())
      return "the route cannot be read";
    if (auto why = why_not_attached(**report, *listener))
      return why;
    const auto& rule = (*report)->rules.at(index);
    if (!rule.dropped_matches.empty() || (!rule.backends && !rule.redirection))
      return rules::describe(rule.why_closed);
    return why_not_placed(**report, index, *listener);
  }

private:
  std::optional<std::string> why_not_listening(const listener& listener) const {
    const auto& refused = find_or_empty(placed_.rejected_listeners, found_.subject->meta.key);
    if (!refused.contains(listener.point()))
      return std::nullopt;
    return "its listener is refused: " + refused.at(listener.point()).message;
  }

  std::optional<std::string> why_not_attached(const route_report& report,
                                              const listener& listener) const {
    std::optional<std::string> why;
    for (const auto& parent : report.parents) {
      const auto attached =
          rules::attach(rules::as_attaching(report), parent, found_.subject->meta.key, {listener});
      if (!attached.rejected)
        return why_hosts_are_lost(report, listener);
      if (!why || attached.rejected->reason != "NoMatchingParent")
        why = attached.rejected->message;
    }
    return why;
  }

  /// The old controller ignored listeners' hostnames.
  static std::optional<std::string> why_hosts_are_lost(const route_report& report,
                                                       const listener& listener) {
    for (const auto& hostname : report.hostnames)
      if (!report.traits().is_stream() && !rules::is_wildcard(hostname)
          && !rules::covers(listener.hostname, hostname))
        return "its hostname " + hostname + " is outside the listener's, " + listener.hostname;
    return std::nullopt;
  }

  std::optional<std::string> why_not_placed(const route_report& report, std::size_t index,
                                            const listener& listener) const {
    const auto& route = placed_.routes.at(report.meta.key);
    if (route.rejected)
      return rules::describe(route.rejected);
    if (report.traits().is_stream()) {
      const auto set = found_.naming.for_listener({listener.port});
      if (!route.sets.contains(set))
        return rules::describe(route.suspension);
      return desired_.remarks.contains(route.tag) ? desired_.remarks.at(route.tag) : why_empty(set);
    }
    const auto& table = placed_.tables.at(listener.port);
    const auto entry = std::ranges::find_if(table, [&](const rules::table_entry& each) {
      return each.route.get() == &report && each.rule_index == index;
    });
    if (entry == table.end() || entry->suspension() != nullptr)
      return rules::describe(entry == table.end() ? route.suspension : entry->suspension()->why);
    return entry->backends() == nullptr ? std::nullopt
                                        : why_empty(found_.naming.backend_set(*entry->backends()));
  }

  std::optional<std::string> why_empty(const std::string& set) const {
    if (!desired_.wanted.backend_sets.at(set).backends.empty())
      return std::nullopt;
    return desired_.remarks.at(set);
  }

  const existing_setup& found_;
  const rules::placement& placed_;
  const rules::desired_state& desired_;
};

} // namespace

std::string old_rule::describe() const {
  if (!origin.source)
    return fmt::format("{}, on listener {}", name, spec.name);
  return fmt::format("{} {}, rule {}, on listener {}", origin.source->route_kind().name,
                     to_string(origin.source->meta.key), origin.index, spec.name);
}

std::vector<old_rule> rules_in_service(const existing_setup& found, const name_aliases& aliases) {
  const auto origins = origins_of_rules(found);
  std::vector<old_rule> all;
  const auto add = [&](const oci::listener& listener, const std::string& name,
                       const std::string& set_name, rule_origin origin) {
    const auto set = found.stored.backend_sets.find(set_name);
    if (set != found.stored.backend_sets.end() && !set->second.backends.empty())
      all.push_back({listener, name, set->second, std::move(origin)});
  };
  for (const auto& spec : found.subject->listeners) {
    if (!aliases.listeners.contains(spec.name))
      continue;
    const auto& listener = found.stored.listeners.at(spec.name);

    if (oci::carries_streams(listener.protocol))
      add(listener, listener.default_backend_set, listener.default_backend_set,
          origin_of_stream(found, spec));

    // Rules of Troupe's own are there if a Gateway that was taken over has lost its annotation.
    for (const auto& rule : find_or_empty(found.stored.policies, listener.routing_policy).rules)
      if (rules::owner_of(rule).empty())
        add(listener, rule.name, rule.backend_set, find_or_empty(origins, rule.name));
  }
  return all;
}

std::vector<std::string> losses_in(const existing_setup& found, const takeover_plan& next) {
  const loss_finder finder{found, next};
  std::vector<std::string> losses;
  for (const auto& old : rules_in_service(found, next.aliases))
    if (const auto why = finder.why_lost(old))
      losses.push_back(old.describe() + ": " + *why);
  // A rule set that was attached by hand stays, unless its listener merges with another.
  for (const auto& [name, ours] : next.aliases.listeners) {
    const auto& listener = found.stored.listeners.at(name);
    for (const auto& rules : listener.rule_sets)
      if (!found.naming.is_ours(rules) && ours != found.naming.for_listener({listener.port}))
        losses.push_back(fmt::format(
            "rule set {}, on listener {}: that listener merges with the other on its port", rules,
            name));
  }
  return losses;
}

} // namespace troupe::takeover
