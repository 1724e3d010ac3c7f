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

port_key port_of(const listener& listener) {
  return {listener.port, listener.point().is_udp};
}

std::string protocol_of(const listener& listener) {
  if (listener.protocol != "TLS")
    return listener.protocol;
  return listener.tls.is_passthrough ? "TLS passthrough" : "TLS termination";
}

/// The rejection does not name the other listener, which may be another tenant's.
std::optional<rejection> conflict_of(const listener& listener, const holders& others) {
  for (const auto* other : find_or_empty(others, port_of(listener))) {
    // One that is not served is in the way only of TLS in the other mode.
    if (other != &listener && check_protocol(*other) && listener.protocol != "TLS")
      continue;
    const bool is_told_apart = listener.can_pass_through && listener.has_sni() && other->has_sni();
    if (protocol_of(*other) != protocol_of(listener) && !is_told_apart)
      return rejection{"ProtocolConflict", fmt::format("another listener has port {} for {}",
                                                       listener.port, protocol_of(*other))};
    if (other != &listener && other->hostname == listener.hostname)
      return rejection{
          "HostnameConflict",
          fmt::format("another listener on port {} has the same hostname", listener.port)};
  }
  return std::nullopt;
}

std::optional<rejection> check_support(const listener& listener) {
  if (listener.has_filters)
    return rejection{"UnsupportedValue", "filters is not supported"};
  return check_protocol(listener);
}

/// Between owners the older listener wins. Within one, the Gateway API allows no winner.
void add_owner(merged_listeners& merged, const std::vector<listener>& listeners,
               const std::vector<listener_status>& statuses, holders& older_ones) {
  holders siblings;
  for (const auto& listener : listeners)
    if ((!check_protocol(listener) || listener.protocol == "TLS")
        && !conflict_of(listener, older_ones))
      siblings[port_of(listener)].push_back(&listener);

  std::vector<const listener*> winners;
  for (const auto& listener : listeners) {
    auto conflict = conflict_of(listener, older_ones);
    if (!conflict)
      conflict = conflict_of(listener, siblings);
    const auto rejected = conflict ? conflict : check_support(listener);
    merged.listeners.push_back({listener,
                                {.rejected = rejected, .conflict = conflict},
                                {},
                                is_programmed(listener, statuses)});
    if (!rejected)
      winners.push_back(&listener);
  }
  for (const auto* listener : winners)
    older_ones[port_of(*listener)].push_back(listener);
}

bool ends_tls(const checked_listener& each) {
  const auto& listener = each.spec;
  return !each.verdict.rejected
         && (listener.protocol == "HTTPS"
             || (listener.protocol == "TLS" && !listener.tls.is_passthrough));
}

void mark_overlaps(std::vector<checked_listener>& listeners) {
  std::map<listen_point, checked_listener*> secure;
  for (auto& each : listeners)
    if (ends_tls(each) && each.spec.protocol == "HTTPS")
      secure[each.spec.point()] = &each;
  for (const auto& [point, narrow] : secure) {
    if (point.hostname.empty())
      continue;
    if (const auto* wide = most_specific(secure, {point.port, wider(point.hostname)}))
      narrow->verdict.overlaps = (*wide)->verdict.overlaps = true;
  }
}

} // namespace

bool is_programmed(const listener& listener, const std::vector<listener_status>& statuses) {
  const auto* const status = find_by(statuses, listener.name, &listener_status::name);
  const auto* const found =
      status != nullptr ? find_condition(status->conditions, "Programmed") : nullptr;
  return found != nullptr && (found->status == truth::yes || found->reason == proxy_unavailable);
}

std::vector<checked_listener> merged_listeners::of(const std::optional<object_key>& set) const {
  std::vector<checked_listener> owned;
  std::ranges::copy_if(listeners, std::back_inserter(owned),
                       [&](const checked_listener& each) { return each.spec.set == set; });
  return owned;
}

std::optional<wall_time> merged_listeners::next_expiry() const {
  std::optional<wall_time> soonest;
  if (client_certificate && client_certificate->keys)
    soonest = client_certificate->keys->expires_at;
  for (const auto& each : listeners) {
    if (!each.tls_termination)
      continue;
    for (const auto& presented : each.tls_termination->certificates)
      if (const auto& keys = presented.keys)
        soonest = std::min(soonest.value_or(keys->expires_at), keys->expires_at);
  }
  return soonest;
}

merged_listeners merge_listeners(const gateway& parent, std::vector<shared<listener_set>> sets) {
  sort_by_age(sets, [](const auto& set) -> auto& { return set->meta; });
  merged_listeners merged;
  holders older_ones;
  add_owner(merged, parent.listeners, parent.status.listeners, older_ones);
  for (const auto& set : sets) {
    merged.sets[set->meta.key] = source_of(listener_set::type, set->meta);
    add_owner(merged, set->listeners, set->status.listeners, older_ones);
  }
  mark_overlaps(merged.listeners);
  return merged;
}

std::vector<reference> references_of(const merged_listeners& merged, const gateway& parent) {
  std::vector<reference> refs;
  if (parent.client_certificate)
    refs.push_back(client_certificate_reference(parent));
  for (const auto& each : merged.listeners)
    if (ends_tls(each))
      append(refs, references_of(each.spec, parent));
  return refs;
}

std::set<object_key> certificate_secrets_of(const merged_listeners& merged, const gateway& parent) {
  std::set<object_key> keys;
  if (parent.client_certificate)
    keys.insert(parent.client_certificate->key);
  for (const auto& each : merged.listeners)
    for (const auto& target : each.spec.tls.certificates)
      keys.insert(target.key);
  for (const auto& each : merged.listeners)
    for (const auto& ref : authority_references(each.spec, parent))
      keys.erase(ref.target.key);
  return keys;
}

void resolve_listeners(merged_listeners& merged, const gateway& parent, const referents& found,
                       wall_time now) {
  merged.is_incomplete = found.is_incomplete;
  if (parent.client_certificate)
    std::tie(merged.client_certificate, merged.broken_reference) =
        resolve_client_certificate(parent, found, now);
  for (auto& each : merged.listeners) {
    if (!ends_tls(each))
      continue;
    auto resolved = resolve_termination(each.spec, parent, found, now);
    each.verdict.lacks_certificate = !resolved.tls_termination && !resolved.rejected;
    each.verdict.rejected = std::move(resolved.rejected);
    each.verdict.broken_reference = std::move(resolved.broken_reference);
    each.verdict.remark = std::move(resolved.remark);
    each.tls_termination = std::move(resolved.tls_termination);
    if (each.tls_termination && each.has_served) {
      const auto& first = each.tls_termination->certificates.front();
      each.verdict.keeps_last_certificate = each.tls_termination->keeps_last_certificate =
          first.id.empty() && !first.keys;
    }
  }
}

} // namespace troupe::rules
