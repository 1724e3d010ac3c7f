#include "actors/rules/gateway_status.hpp"

#include "actors/rules/attach.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::rules {
namespace {

const rejection pending{"Pending", "waiting for OCI"};

/// After a restart nothing is known of OCI for a moment. What status says of this generation then
/// stands, so that a restart writes nothing.
bool is_awaiting_news(const gateway_findings& found) {
  return !found.refusal && found.has_wanted_load_balancer && !found.outcome;
}

std::optional<rejection> why_not_accepted(const listener& door, const gateway_findings& found,
                                          const condition_editor& conditions) {
  if (auto unsupported = check_listener(door))
    return unsupported;
  if (found.outcome && found.outcome->refused_ports.contains(door.port))
    return rejection{"PortUnavailable", found.outcome->refused_ports.at(door.port)};
  const auto* before = conditions.current("Accepted");
  if (is_awaiting_news(found) && before != nullptr && before->status == truth::no)
    return rejection{before->reason, before->message};
  return std::nullopt;
}

std::optional<rejection> check_route_kinds(const listener& door) {
  const auto supported = supported_kinds(door);
  for (const auto& allowed : door.route_kinds)
    if (std::ranges::count(supported, allowed) == 0)
      return rejection{"InvalidRouteKinds",
                       fmt::format("allowedRoutes.kinds: {} in group \"{}\" is not supported on "
                                   "this listener",
                                   allowed.kind, allowed.group)};
  return std::nullopt;
}

listener_status status_of(const listener& door, const gateway_status& before,
                          const gateway_findings& found, const observation& seen) {
  const auto old = std::ranges::find(before.listeners, door.name, &listener_status::name);
  auto status = old == before.listeners.end() ? listener_status{door.name} : *old;
  status.supported_kinds = supported_kinds(door);
  const auto attached = found.attached_routes.find(door.name);
  status.attached_routes = attached == found.attached_routes.end() ? 0 : attached->second;

  condition_editor conditions{status.conditions, seen};
  const auto refusal = why_not_accepted(door, found, conditions);
  conditions.judge("Accepted", refusal, "the listener is valid");
  conditions.judge("ResolvedRefs", check_route_kinds(door), "all references are resolved");
  if (refusal)
    conditions.set("Programmed", truth::no, {"Invalid", refusal->message});
  else if (found.outcome && found.outcome->live_ports.contains(door.port))
    conditions.judge("Programmed", std::nullopt, "OCI listens on this port");
  else if (!is_awaiting_news(found) || conditions.current("Programmed") == nullptr)
    conditions.set("Programmed", truth::no, pending);
  return status;
}

std::string remark_on(const gateway& subject) {
  return subject.labels_infrastructure
             ? "; spec.infrastructure.labels and annotations have no effect, as Troupe makes no "
               "Kubernetes objects for it; tag the load balancer in the GatewayConfig"
             : "";
}

/// Returns whether the Gateway is accepted.
bool judge_acceptance(condition_editor& conditions, const std::vector<listener_status>& listeners,
                      const gateway_findings& found, const std::string& remark) {
  std::vector<std::string> invalid;
  for (const auto& door : listeners)
    if (!is_true(door.conditions, "Accepted"))
      invalid.push_back(door.name);
  if (found.refusal || invalid.empty()) {
    conditions.judge("Accepted", found.refusal, "the Gateway is valid" + remark);
    return !found.refusal;
  }
  const bool has_valid = invalid.size() < listeners.size();
  conditions.set("Accepted", has_valid ? truth::yes : truth::no,
                 {"ListenersNotValid", fmt::format("these listeners are not valid: {}{}",
                                                   fmt::join(invalid, ", "), remark)});
  return has_valid;
}

std::optional<rejection> why_not_programmed(const gateway_findings& found) {
  const auto& error =
      found.provisioning_error || !found.outcome ? found.provisioning_error : found.outcome->error;
  if (error)
    return rejection{"CloudError", to_string(*error)};
  if (!found.has_wanted_load_balancer || !found.outcome || !found.outcome->is_met)
    return pending;
  if (found.is_moving)
    return rejection{"Pending", "the old load balancer serves until the new one has every route"};
  return std::nullopt;
}

} // namespace

std::optional<rejection> check_gateway(const gateway& subject) {
  if (subject.requests_addresses)
    return {{"UnsupportedAddress",
             "spec.addresses is not supported; use reservedIpIds in the GatewayConfig"}};
  if (!subject.unsupported_fields.empty())
    return {{"Invalid", subject.unsupported_fields.front() + " is not supported"}};
  if (std::ranges::all_of(subject.listeners,
                          [](const listener& door) { return check_listener(door).has_value(); }))
    return {{"ListenersNotValid", "no listener is valid; see status.listeners"}};
  return std::nullopt;
}

gateway_status status_of(const gateway& subject, const gateway_findings& found,
                         const observation& seen) {
  auto status = subject.status;
  status.listeners.clear();
  for (const auto& door : subject.listeners)
    status.listeners.push_back(status_of(door, subject.status, found, seen));

  const bool has_load_balancer = subject.record && subject.record->current;
  if (!has_load_balancer)
    status.addresses.clear();
  else if (found.outcome && !found.outcome->addresses.empty() && !found.is_moving)
    status.addresses = found.outcome->addresses;

  condition_editor conditions{status.conditions, seen};
  const bool was_accepted = is_true(status.conditions, "Accepted");
  if (!judge_acceptance(conditions, status.listeners, found, remark_on(subject)))
    conditions.set("Programmed", truth::no,
                   {"Invalid", has_load_balancer ? "the Gateway is not accepted; its load balancer "
                                                   "goes on serving its valid listeners"
                                                 : "the Gateway is not accepted"});
  else if (!is_awaiting_news(found) || !was_accepted || conditions.current("Programmed") == nullptr)
    conditions.judge("Programmed", why_not_programmed(found),
                     has_load_balancer ? "served by " + subject.record->current->id : "");
  return status;
}

std::map<std::string, int>
count_attached(const gateway& subject, const std::vector<shared<http_route>>& routes,
               const std::map<std::string, string_map>& namespace_labels) {
  static const string_map no_labels;
  std::map<std::string, int> counts;
  for (const auto& route : routes) {
    const auto& ns = route->meta.key.ns;
    const auto labels = namespace_labels.find(ns);
    const applicant asking{ns, labels == namespace_labels.end() ? no_labels : labels->second,
                           route->hostnames};
    std::set<std::string> doors;
    for (const auto& entry : route->status) {
      if (!entry.parent.is_gateway() || entry.parent.resolved_from(ns) != subject.meta.key
          || !is_true(entry.conditions, "Accepted"))
        continue;
      for (const auto* door :
           attach(asking, entry.parent, subject.meta.key.ns, subject.listeners).listeners)
        doors.insert(door->name);
    }
    for (const auto& name : doors)
      ++counts[name];
  }
  return counts;
}

} // namespace troupe::rules
