#include "actors/rules/resolve/backend_refs.hpp"

#include <fmt/core.h>

namespace troupe::rules {
namespace {

std::optional<rejection> check_target(const reference& ref, const referents& found) {
  const auto& target = ref.target;
  if (!names_a<service>(target))
    return {
        {"InvalidKind", fmt::format("backend {} is of kind {} in group \"{}\", not a Service",
                                    to_string(target.key), target.type.kind, target.type.group)}};
  if (auto forbidden = check_grant(ref, found))
    return forbidden;
  const auto* const backend = find_in(found.services, target.key);
  if (backend == nullptr)
    return {{"BackendNotFound", describe(target) + " does not exist"}};
  if (backend->is_external_name)
    return {{"InvalidKind", describe(target) + " has type ExternalName, which is not supported"}};
  return std::nullopt;
}

} // namespace

reference reference_to(const route& subject, const backend_ref& ref) {
  return {subject.route_kind().name, subject.meta.key.ns, ref.target};
}

rejection backend_port::policy_is_bad() const {
  return {bad_policy, "BackendTLSPolicy " + to_string(governed.policy->meta.key)
                          + " is not valid, and nothing is sent in the clear instead"};
}

rejection backend_port::cannot_speak(const std::string& why) const {
  return {"UnsupportedProtocol",
          fmt::format("port {} of Service {} has appProtocol {}, but {}", port->number,
                      to_string(target.service), port->app_protocol, why)};
}

backend_port follow(const route& subject, const backend_ref& ref, const referents& found,
                    const tls_policies& policies) {
  backend_port led{
      .target = {ref.target.key, ref.port.value_or(0), &subject.route_kind() == &udp_route::type},
      .broken = check_target(reference_to(subject, ref), found)};
  if (led.broken)
    return led;
  const auto& backend = *find_in(found.services, ref.target.key);
  const auto* const transport = led.target.is_udp ? "UDP" : "TCP";
  const auto port = std::ranges::find_if(backend.ports, [&](const service::port& each) {
    return each.number == ref.port && each.protocol == transport;
  });
  if (port == backend.ports.end()) {
    led.broken = {"BackendNotFound", fmt::format("{} has no {} port {}", describe(ref.target),
                                                 transport, led.target.port)};
    return led;
  }
  led.port = &*port;
  led.governed = governance_of(backend, *port, policies);
  return led;
}

bool expects_tls(const service::port& port) {
  return port.app_protocol == "https" || port.app_protocol == "kubernetes.io/wss";
}

} // namespace troupe::rules
