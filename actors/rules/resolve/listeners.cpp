#include "actors/rules/resolve/listeners.hpp"

#include "actors/rules/core/age.hpp"
#include "actors/rules/core/conditions.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/resolve/attach.hpp"
#include "actors/rules/resolve/termination.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

/// The listeners that hold their place, by port.
using holders = std::map<port_key, std::vector<const listener*>>;

port_key port_of(const listener& door) {
  return {door.port, door.point().is_udp};
}

std::string protocol_of(const listener& door) {
  if (door.protocol != "TLS")
    return door.protocol;
  return door.tls.is_passthrough ? "TLS passthrough" : "TLS termination";
}

/// It does not name the other listener, which may be another tenant's.
std::optional<rejection> conflict_of(const listener& door, const holders& others) {
  const auto on_port = others.find(port_of(door));
  if (on_port == others.end())
    return std::nullopt;
  for (const auto* other : on_port->second) {
    // One that is not served is in the way only of TLS in the other mode.
    if (other != &door && check_protocol(*other) && door.protocol != "TLS")
      continue;
    if (protocol_of(*other) != protocol_of(door))
      return rejection{"ProtocolConflict", fmt::format("another listener has port {} for {}",
                                                       door.port, protocol_of(*other))};
    if (other != &door && other->hostname == door.hostname)
      return rejection{"HostnameConflict",
                       fmt::format("another listener on port {} has the same hostname", door.port)};
  }
  return std::nullopt;
}

/// Between owners the senior listener wins. Within one, the Gateway API allows no winner.
bool has_served(const listener& door, const std::vector<listener_status>& statuses) {
  const auto status = std::ranges::find(statuses, door.name, &listener_status::name);
  return status != statuses.end() && is_true(status->conditions, "Programmed");
}

void add_owner(listener_roster& roster, const std::vector<listener>& doors,
               const std::vector<listener_status>& statuses, holders& seniors) {
  holders siblings;
  for (const auto& door : doors)
    if ((!check_protocol(door) || door.protocol == "TLS") && !conflict_of(door, seniors))
      siblings[port_of(door)].push_back(&door);

  std::vector<const listener*> winners;
  for (const auto& door : doors) {
    auto conflict = conflict_of(door, seniors);
    if (!conflict)
      conflict = conflict_of(door, siblings);
    const auto refusal = conflict ? conflict : check_protocol(door);
    roster.listeners.push_back(
        {door, {.refusal = refusal, .conflict = conflict}, {}, has_served(door, statuses)});
    if (!refusal)
      winners.push_back(&door);
  }
  for (const auto* door : winners)
    seniors[port_of(*door)].push_back(door);
}

bool ends_tls(const judged_listener& each) {
  const auto& door = each.door;
  return !each.verdict.refusal
         && (door.protocol == "HTTPS" || (door.protocol == "TLS" && !door.tls.is_passthrough));
}

void mark_overlaps(std::vector<judged_listener>& listeners) {
  std::map<listen_point, judged_listener*> secure;
  for (auto& each : listeners)
    if (ends_tls(each) && each.door.protocol == "HTTPS")
      secure[each.door.point()] = &each;
  for (const auto& [point, narrow] : secure) {
    if (point.hostname.empty())
      continue;
    if (const auto* wide = most_specific(secure, {point.port, wider(point.hostname)}))
      narrow->verdict.overlaps = (*wide)->verdict.overlaps = true;
  }
}

} // namespace

std::vector<judged_listener> listener_roster::of(const std::optional<object_key>& set) const {
  std::vector<judged_listener> owned;
  std::ranges::copy_if(listeners, std::back_inserter(owned),
                       [&](const judged_listener& each) { return each.door.set == set; });
  return owned;
}

std::optional<wall_time> listener_roster::next_expiry() const {
  std::optional<wall_time> soonest;
  for (const auto& each : listeners) {
    if (!each.ending)
      continue;
    for (const auto& presented : each.ending->certificates)
      if (const auto& keys = presented.keys)
        soonest = std::min(soonest.value_or(keys->expires_at), keys->expires_at);
  }
  return soonest;
}

listener_roster merge_listeners(const gateway& parent, std::vector<shared<listener_set>> sets) {
  sort_by_age(sets, [](const auto& set) -> auto& { return set->meta; });
  listener_roster roster;
  holders seniors;
  add_owner(roster, parent.listeners, parent.status.listeners, seniors);
  for (const auto& set : sets) {
    roster.sets[set->meta.key] = source_of(listener_set::type, set->meta);
    add_owner(roster, set->listeners, set->status.listeners, seniors);
  }
  mark_overlaps(roster.listeners);
  return roster;
}

std::vector<reference> references_of(const listener_roster& roster, const gateway& parent) {
  std::vector<reference> refs;
  for (const auto& each : roster.listeners)
    if (ends_tls(each))
      std::ranges::move(references_of(each.door, parent), std::back_inserter(refs));
  return refs;
}

std::set<object_key> certificate_secrets_of(const listener_roster& roster, const gateway& parent) {
  std::set<object_key> keys;
  for (const auto& each : roster.listeners)
    for (const auto& target : each.door.tls.certificates)
      keys.insert(target.key);
  for (const auto& each : roster.listeners)
    for (const auto& ref : authority_references(each.door, parent))
      keys.erase(ref.target.key);
  return keys;
}

void resolve_listeners(listener_roster& roster, const gateway& parent, const referents& found,
                       wall_time now) {
  roster.is_incomplete = found.is_incomplete;
  for (auto& each : roster.listeners) {
    if (!ends_tls(each))
      continue;
    auto resolved = resolve_termination(each.door, parent, found, now);
    each.verdict.lacks_certificate = !resolved.ending && !resolved.refusal;
    each.verdict.refusal = std::move(resolved.refusal);
    each.verdict.broken_reference = std::move(resolved.broken_reference);
    each.verdict.remark = std::move(resolved.remark);
    each.ending = std::move(resolved.ending);
    if (each.ending && each.has_served) {
      const auto& first = each.ending->certificates.front();
      each.verdict.keeps_last_certificate = each.ending->keeps_last_certificate =
          first.id.empty() && !first.keys;
    }
  }
}

} // namespace troupe::rules
