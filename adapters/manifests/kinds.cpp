#include "adapters/manifests/kinds.hpp"

#include "adapters/manifests/secrets.hpp"
#include "adapters/system/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::manifests {
namespace {

kind_table list_kinds() {
  kind_table kinds{
      {gateway_api, "GatewayClass", {"v1", "v1beta1"}, gateway_class_schema(), false},
      {gateway_api, "Gateway", {"v1", "v1beta1"}, gateway_schema()},
      {gateway_api, "HTTPRoute", {"v1", "v1beta1"}, http_route_schema()},
      {gateway_api, "ReferenceGrant", {"v1", "v1beta1"}, reference_grant_schema()},
      {gateway_api, "BackendTLSPolicy", {"v1"}, backend_tls_policy_schema()},
      {gateway_api, "GRPCRoute", {"v1"}, grpc_route_schema()},
      {gateway_api, "ListenerSet", {"v1"}, listener_set_schema()},
      {gateway_api, "TCPRoute", {"v1"}, stream_route_schema()},
      {gateway_api, "TLSRoute", {"v1"}, tls_route_schema()},
      {gateway_api, "UDPRoute", {"v1"}, stream_route_schema()},
      {"", "ConfigMap", {"v1"}, config_map_schema()},
      {"", "Namespace", {"v1"}, namespace_schema(), false},
      {"", "Node", {"v1"}, node_schema(), false, true},
      {"", "Secret", {"v1"}, secret_schema(), true, true},
      {"", "Service", {"v1"}, service_schema()},
      {"discovery.k8s.io", "EndpointSlice", {"v1"}, endpoint_slice_schema()},
  };
  append(kinds, troupe_kinds());
  return kinds;
}

std::string api_version_of(const known_kind& type, std::string_view version) {
  return type.group.empty() ? std::string{version} : fmt::format("{}/{}", type.group, version);
}

bool serves(const known_kind& type, std::string_view api_version) {
  return std::ranges::any_of(type.versions, [&](std::string_view version) {
    return api_version == api_version_of(type, version);
  });
}

/// Other projects have kinds called Gateway, HTTPRoute and Service, but in groups of their own.
bool could_be_meant(const known_kind& type, std::string_view group) {
  return !type.is_incidental
         && (is_kubernetes_own(group) || group == troupe_api
             || !near_miss(group, {type.group}).empty());
}

void reject_if_misspelt(const field& object, const kind_table& kinds) {
  const auto kind = object["kind"];
  const auto group = group_of(object);
  std::vector<std::string_view> names;
  if (group.empty())
    names.emplace_back("List");
  for (const auto& each : kinds)
    if (could_be_meant(each, group))
      names.push_back(each.name);
  const auto advice = suggestion(kind.text(), names);
  const bool are_all_known = group == gateway_api || group == troupe_api;
  if (are_all_known || (!advice.empty() && group != experimental_api))
    kind.reject(fmt::format("{} is not in {}{}", quote(kind.text()),
                            group.empty() ? "the core group" : shortened(group), advice));
}

} // namespace

const kind_table& known_kinds() {
  static const auto kinds = list_kinds();
  return kinds;
}

std::string group_of(const field& object) {
  const auto api_version = object["apiVersion"].text();
  const auto slash = api_version.find('/');
  return slash == std::string::npos ? "" : api_version.substr(0, slash);
}

bool is_kubernetes_own(std::string_view group) {
  return group.find('.') == std::string_view::npos || group.ends_with(".k8s.io")
         || group.ends_with(".kubernetes.io") || group.ends_with("networking.x-k8s.io")
         || group.starts_with("gateway.networking.");
}

const known_kind* identify(const field& object, const kind_table& kinds) {
  const auto kind = object["kind"].text();
  const auto api_version = object["apiVersion"].text();
  for (const auto& type : kinds)
    if (type.name == kind && serves(type, api_version))
      return &type;
  for (const auto& type : kinds)
    if (type.name == kind && could_be_meant(type, group_of(object)))
      object["apiVersion"].reject(fmt::format("must be {} for {}, not {}",
                                              api_version_of(type, type.versions.front()),
                                              type.name, quote(api_version)));
  reject_if_misspelt(object, kinds);
  return nullptr;
}

} // namespace troupe::manifests
