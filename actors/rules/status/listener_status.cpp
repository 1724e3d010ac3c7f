#include "actors/rules/status/listener_status.hpp"

#include "actors/rules/core/parent_entries.hpp"
#include "actors/rules/resolve/attach.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

using presence = listener_verdict::presence;

const std::string port_unavailable = "PortUnavailable";
const std::string invalid = "Invalid";

void add_cloud_rejection(listener_verdict& verdict, const rejection& why) {
  if (why.reason == "InvalidCertificateRef") {
    verdict.lacks_certificate = true;
    return;
  }
  verdict.rejected = {port_unavailable, why.message};
  if (why.reason != port_unavailable)
    verdict.conflict = why;
}

std::optional<rejection> check_route_kinds(const listener& listener) {
  const auto supported = supported_kinds(listener);
  for (const auto& allowed : listener.route_kinds)
    if (!contains(supported, allowed))
      return rejection{"InvalidRouteKinds",
                       fmt::format("allowedRoutes.kinds: {} in group \"{}\" is not supported on "
                                   "this listener",
                                   allowed.kind, allowed.group)};
  return std::nullopt;
}

/// For a condition that is absent unless it is true.
void raise_if(condition_editor& conditions, const std::string& type,
              const std::optional<rejection>& why) {
  if (why)
    conditions.set(type, truth::yes, *why);
  else
    conditions.remove(type);
}

void assess_programmed(condition_editor& conditions, const listener_verdict& verdict) {
  if (const auto& rejected = verdict.rejected)
    conditions.set("Programmed", truth::no,
                   {rejected == verdict.conflict ? rejected->reason : invalid, rejected->message});
  else if (verdict.lacks_certificate)
    conditions.set("Programmed", truth::no, {invalid, "it has no certificate to present"});
  else if (verdict.in_cloud == presence::live)
    conditions.set_true_unless(
        "Programmed", std::nullopt,
        fmt::format("OCI listens on this port{}{}{}",
                    verdict.broken_reference ? ", with the certificates that were last good" : "",
                    verdict.warning.empty() ? "" : "; ", verdict.warning));
  else if (verdict.in_cloud == presence::down)
    conditions.set("Programmed", truth::no, {proxy_unavailable, verdict.warning});
  else if (verdict.keeps_last_certificate)
    return; // That it was Programmed is all that entitles it to that certificate.
  else if (verdict.in_cloud == presence::pending || conditions.current("Programmed") == nullptr)
    conditions.set("Programmed", truth::no,
                   verdict.warning.empty() ? waiting_for_oci
                                           : rejection{waiting_for_oci.reason, verdict.warning});
}

void judge(condition_editor conditions, const listener& listener, const listener_verdict& verdict) {
  const auto* const before = conditions.current("Accepted");
  const bool last_rejection_stands = verdict.in_cloud == presence::unknown && !verdict.rejected
                                     && before != nullptr && before->reason == port_unavailable;
  if (!last_rejection_stands)
    conditions.set_true_unless("Accepted", verdict.rejected,
                               "the listener is valid" + verdict.remark);
  conditions.set_true_unless("ResolvedRefs",
                             verdict.broken_reference ? verdict.broken_reference
                                                      : check_route_kinds(listener),
                             "all references are resolved");
  assess_programmed(conditions, verdict);
  if (!last_rejection_stands)
    raise_if(conditions, "Conflicted", verdict.conflict);
  const rejection overlap{
      "OverlappingHostnames",
      "another listener on this port takes some of the same hosts, and a client "
      "may reuse a connection to one for the other"};
  raise_if(conditions, "OverlappingTLSConfig",
           verdict.overlaps ? std::optional{overlap} : std::nullopt);
}

bool is_pending(const listener_status& status) {
  return is_usable(status) && !is_true(status.conditions, "Programmed");
}

} // namespace

std::vector<listener_verdict> verdicts_on(const std::vector<checked_listener>& listeners,
                                          const cloud_progress& progress) {
  const auto& outcome = progress.outcome;
  std::vector<listener_verdict> verdicts;
  for (const auto& each : listeners) {
    auto& verdict = verdicts.emplace_back(each.verdict);
    const auto point = each.spec.point();
    if (!each.can_be_served())
      continue;
    if (progress.is_awaited || (outcome && outcome->is_unread))
      verdict.in_cloud = presence::unknown;
    else if (outcome && outcome->rejected_listeners.contains(point))
      add_cloud_rejection(verdict, outcome->rejected_listeners.at(point));
    else if (outcome && outcome->live_listeners.contains(point))
      verdict.in_cloud = outcome->down_listeners.contains(point) ? presence::down : presence::live;
    if (outcome && outcome->warnings.contains(point))
      verdict.warning = outcome->warnings.at(point);
  }
  return verdicts;
}

route_counts count_attached(const object_key& gateway_key, const std::vector<listener>& listeners,
                            const std::vector<shared<route>>& routes,
                            const std::map<symbol, string_map>& namespace_labels) {

  route_counts counts;
  for (const auto& each : routes) {
    const attaching_route asking{each->id(), find_or_empty(namespace_labels, each->meta.key.ns),
                                 each->hostnames};
    for (const auto& listener : listeners)
      if (std::ranges::any_of(each->status, [&](const parent_status& entry) {
            return is_true(entry.conditions, "Accepted")
                   && takes(listener, gateway_key, asking, entry.parent);
          }))
        ++counts[listener.name];
  }
  return counts;
}

std::vector<listener_status> status_of(const std::vector<listener>& listeners,
                                       const std::vector<listener_verdict>& verdicts,
                                       const route_counts& attached,
                                       const std::vector<listener_status>& before,
                                       const observation& seen) {
  std::vector<listener_status> after;
  for (const auto& listener : listeners) {
    const auto& verdict = verdicts.at(after.size());
    const auto old = std::ranges::find(before, listener.name, &listener_status::name);
    auto& status = after.emplace_back(old == before.end() ? listener_status{listener.name} : *old);
    // The conformance suite asks for none where TLS modes are mixed on a port.
    const bool mixes_modes = listener.protocol == "TLS" && verdict.conflict
                             && verdict.conflict->reason == "ProtocolConflict";
    status.supported_kinds = mixes_modes ? std::vector<group_kind>{} : supported_kinds(listener);
    status.attached_routes = find_or(attached, listener.name, 0);
    judge({status.conditions, seen}, listener, verdict);
  }
  return after;
}

std::vector<notice> broken_references_between(const std::vector<listener_status>& before,
                                              const std::vector<listener_status>& after) {
  std::vector<notice> notices;
  for (const auto& listener : after) {
    const auto old = std::ranges::find(before, listener.name, &listener_status::name);
    const auto* const now = find_condition(listener.conditions, "ResolvedRefs");
    if (now == nullptr)
      continue;
    for (const auto& news :
         notices_between(old == before.end() ? std::vector<condition>{} : old->conditions, {*now}))
      notices.push_back({true, news.reason, "listener " + listener.name + ": " + news.message});
  }
  return notices;
}

bool is_usable(const listener_status& status) {
  const auto* const programmed = find_condition(status.conditions, "Programmed");
  return is_true(status.conditions, "Accepted")
         && (programmed == nullptr || programmed->reason != invalid);
}

bool assess_by_listeners(condition_editor& conditions,
                         const std::vector<listener_status>& listeners,
                         bool (*is_valid)(const listener_status&), const std::string& what,
                         const std::string& remark) {
  std::vector<std::string> names;
  for (const auto& listener : listeners)
    if (!is_valid(listener))
      names.push_back(listener.name);
  const bool is_accepted = names.empty() || names.size() < listeners.size();
  if (names.empty())
    conditions.set_true_unless("Accepted", std::nullopt, "the " + what + " is valid" + remark);
  else
    conditions.set("Accepted", is_accepted ? truth::yes : truth::no,
                   {"ListenersNotValid", fmt::format("these listeners are not valid: {}{}",
                                                     fmt::join(names, ", "), remark)});
  return is_accepted;
}

listener_set_status status_of(const listener_set& subject, const listener_set_report& told,
                              const route_counts& attached, const observation& seen) {
  listener_set_status status{subject.status.conditions};
  if (!told.listeners.empty())
    status.listeners =
        status_of(subject.listeners, told.listeners, attached, subject.status.listeners, seen);

  condition_editor conditions{status.conditions, seen};
  auto against = told.rejected;
  if (against)
    conditions.set("Accepted", truth::no, *against);
  else if (!assess_by_listeners(conditions, status.listeners, is_usable, "ListenerSet"))
    against = {"ListenersNotValid", "no listener is valid; see status.listeners"};
  else if (contains(told.listeners, presence::down, &listener_verdict::in_cloud))
    against = {proxy_unavailable, "a port needs the fallback proxy; see status.listeners"};
  else if (std::ranges::any_of(status.listeners, is_pending))
    against = waiting_for_oci;
  conditions.set_true_unless("Programmed", against, "OCI has its valid listeners");
  return status;
}

} // namespace troupe::rules
