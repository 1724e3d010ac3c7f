#include "actors/rules/diff/first_children.hpp"

#include "actors/rules/diff/forecast.hpp"
#include "actors/rules/diff/unused_parts.hpp"
#include "actors/rules/observed/backend_health.hpp"

namespace troupe::rules {
namespace {

void erase_children(auto& children, auto is_to_go) {
  std::erase_if(children, [&](const auto& each) { return is_to_go(each.second); });
}

/// A CA bundle in the Certificates service has the load balancer's OCID in its name.
void leave_out_service_bundles(oci::configuration& children) {
  erase_children(children.certificates, [](auto& each) { return oci::is_in_service(each.name); });
  erase_children(children.backend_sets,
                 [&](const auto& each) { return !has_certificate(children, each.tls); });
  erase_children(children.listeners, [&](const auto& each) {
    return !children.backend_sets.contains(each.default_backend_set);
  });
}

/// A proxy that has no pod is likely to have one by the time that the load balancer is there. So
/// nothing is made that only stands in for it.
void leave_out_stand_ins(oci::configuration& children, const placement& placed,
                         const snapshot& known) {
  erase_children(children.listeners, [&](auto& each) { return placed.is_preparing(each.port); });
  const oci::configuration listeners{.listeners = children.listeners};
  const comparison state{listeners, children, known.ours, known.limits};
  for (auto unused = removals(state); !unused.empty(); unused = removals(state))
    rules::apply(unused.front(), children);
}

/// Without the proxy, a listener that has no routing policy would fail every request.
void leave_out_policies(oci::configuration& children, bool has_proxy) {
  children.policies.clear();
  if (!has_proxy)
    erase_children(children.listeners, [](auto& each) { return !each.routing_policy.empty(); });
  for (auto& [name, listener] : children.listeners)
    listener.routing_policy.clear();
}

} // namespace

oci::configuration first_children(const snapshot& known) {
  const auto [placed, desired] = assess(known);
  // Until it is known whether the proxy is of use, a listener would settle too soon who ends its
  // port.
  if (placed.stage == fallback_stage::turning_on)
    return {};
  oci::configuration children;
  oci::for_each_child_kind([&](auto kind) { children.*kind = desired.wanted.*kind; });
  const bool has_proxy = placed.stage == fallback_stage::on;
  leave_out_policies(children, has_proxy);
  leave_out_service_bundles(children);
  if (has_proxy && health_of_proxy(*known.supply, known.ours.naming) != health_state::healthy)
    leave_out_stand_ins(children, placed, known);
  // A firewall can be made only for a load balancer that exists.
  if (known.serving->front().intent->wants_firewall())
    children.listeners.clear();
  return children;
}

} // namespace troupe::rules
