#include "adapters/manifests/unread_objects.hpp"

#include "adapters/manifests/kinds.hpp"
#include "adapters/system/spelling.hpp"

#include <fmt/format.h>

#include <set>

namespace troupe::manifests {
namespace {

const std::string unsupported_kind = "UnsupportedKind";

bool is_ingress(const field& object) {
  const auto group = group_of(object);
  return (is_kubernetes_own(group) || !near_miss(group, {"networking.k8s.io"}).empty())
         && !near_miss(object["kind"].text(), {"Ingress"}).empty();
}

bool is_another_controllers_route(const field& object) {
  static const std::map<std::string, std::set<std::string>> kinds_by_group{
      {"apisix.apache.org", {"ApisixRoute"}},
      {"configuration.konghq.com", {"TCPIngress", "UDPIngress"}},
      {"gateway.solo.io", {"RouteTable", "VirtualService"}},
      {"getambassador.io", {"Mapping", "TCPMapping"}},
      {"k8s.nginx.org", {"TransportServer", "VirtualServer", "VirtualServerRoute"}},
      {"networking.istio.io", {"VirtualService"}},
      {"projectcontour.io", {"HTTPProxy"}},
      {"route.openshift.io", {"Route"}},
      {"traefik.containo.us", {"IngressRoute", "IngressRouteTCP", "IngressRouteUDP"}},
      {"traefik.io", {"IngressRoute", "IngressRouteTCP", "IngressRouteUDP"}}};
  return find_or_empty(kinds_by_group, group_of(object)).contains(object["kind"].text());
}

/// Why an object of this kind matters to a plan, though Troupe is not meant to act on it.
std::string remark_on(const field& object) {
  const auto group = group_of(object);
  const auto kind = object["kind"].text();
  if (is_another_controllers_route(object))
    return "its routes are another controller's, so they are not in the plan";
  if (group == "kustomize.config.k8s.io")
    return "it is not applied to the other files; give the output of `kubectl kustomize`";
  if (group.empty() && kind == "Endpoints")
    return "it is not read; give the EndpointSlices that the cluster makes of it";
  return {};
}

bool is_routing_object(const field& value) {
  const auto group = group_of(value);
  return value["metadata"] && value["spec"]
         && (group == gateway_api || group == troupe_api || is_ingress(value));
}

/// The first routing object inside a wrapper such as OpenShift's Template.
std::optional<field> find_wrapped(const field& parent) {
  const auto& entries = parent.value().entries;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (entries[index].value->entries.empty())
      continue;
    const auto child = parent.is(node::shape::list) ? parent.item(index) : parent[entries[index]];
    if (auto found = is_routing_object(child) ? child : find_wrapped(child))
      return found;
  }
  return std::nullopt;
}

/// A reference's target, if that is a Service or of the Gateway API. Otherwise empty.
std::string target_of(const field& ref, std::string_view default_kind, const std::string& ns) {
  const auto kind = ref["kind"].text(default_kind);
  const auto* const type = find_by(known_kinds(), kind, &known_kind::name);
  if (!ref || type == nullptr || (type->group != gateway_api && kind != "Service")
      || ref["group"].text(type->group) != type->group)
    return {};
  const object_key key{type->is_namespaced ? ref["namespace"].text(ns) : "", ref["name"].text()};
  return kind + " " + shortened(to_string(key));
}

/// What the object attaches to, by the Gateway API's conventions for policies and routes.
std::vector<std::string> targets_of(const field& spec, const std::string& ns) {
  std::vector<std::string> targets;
  const auto add = [&](const std::string& name, std::string_view default_kind) {
    targets.push_back(target_of(spec[name], default_kind, ns));
    for (const auto& ref : spec[name + "s"].items())
      targets.push_back(target_of(ref, default_kind, ns));
  };
  add("targetRef", "");
  add("parentRef", "Gateway");
  std::erase(targets, "");
  return targets;
}

} // namespace

std::optional<omission> examine_unread(const field& object, const std::string& ns) {
  if (is_ingress(object))
    return omission{unsupported_kind,
                    "Troupe serves no Ingress; write it as an HTTPRoute, or give --skip-kind "
                    "Ingress if another controller serves it",
                    true};
  if (group_of(object) == experimental_api)
    return omission{unsupported_kind,
                    "it is not in the Gateway API's standard channel, which Troupe implements",
                    true};
  if (const auto wrapped = find_wrapped(object))
    return omission{unsupported_kind,
                    fmt::format("the {} in {} is not read; give it as an object of its own",
                                shortened((*wrapped)["kind"].text()), wrapped->path()),
                    true};
  if (const auto targets = targets_of(object["spec"], ns); !targets.empty())
    return omission{
        unsupported_kind,
        fmt::format("Troupe does not read this kind of {}, and would not apply it to {}",
                    shortened(object["apiVersion"].text()), fmt::join(targets, " or ")),
        false, targets};
  if (const auto remark = remark_on(object); !remark.empty())
    return omission{unsupported_kind, remark};
  return std::nullopt;
}

} // namespace troupe::manifests
