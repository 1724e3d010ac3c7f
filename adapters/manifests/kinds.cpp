#include "adapters/manifests/kinds.hpp"

#include "adapters/manifests/secrets.hpp"
#include "adapters/manifests/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::manifests {
namespace {

constexpr std::string_view gateway_api = "gateway.networking.k8s.io";

std::vector<known_kind> list_kinds() {
  std::vector<known_kind> kinds{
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

const std::vector<known_kind>& known_kinds() {
  static const auto kinds = list_kinds();
  return kinds;
}

const known_kind* find_kind(std::string_view name) {
  const auto found = std::ranges::find(known_kinds(), name, &known_kind::name);
  return found == known_kinds().end() ? nullptr : &*found;
}

std::string api_version_of(const known_kind& type, std::string_view version) {
  return type.group.empty() ? std::string{version} : fmt::format("{}/{}", type.group, version);
}

/// Other projects have kinds called Gateway, HTTPRoute and Service, but in groups of their own.
bool is_another_projects(std::string_view group, const known_kind& namesake) {
  const bool is_kubernetes_own = group.find('.') == std::string_view::npos
                                 || group.ends_with(".k8s.io")
                                 || group.ends_with("networking.x-k8s.io");
  return !is_kubernetes_own && group != troupe_api && near_miss(group, {namesake.group}).empty();
}

void reject_if_misspelt(const field& kind, std::string_view group) {
  std::vector<std::string_view> names;
  for (const auto& each : known_kinds())
    if (each.group == group && !each.is_incidental)
      names.push_back(each.name);
  const auto advice = suggestion(kind.text(), names);
  const bool are_all_known = group == gateway_api || group == troupe_api;
  if (are_all_known || !advice.empty())
    kind.reject(fmt::format("{} is not in {}{}", quote(kind.text()),
                            group.empty() ? "the core group" : group, advice));
}

} // namespace

const known_kind* identify(const field& object) {
  const auto api_version = object["apiVersion"].text();
  const auto slash = api_version.find('/');
  const auto group = slash == std::string::npos ? "" : api_version.substr(0, slash);
  const auto* const type = find_kind(object["kind"].text());
  if (type == nullptr) {
    reject_if_misspelt(object["kind"], group);
    return nullptr;
  }
  for (const auto version : type->versions)
    if (api_version == api_version_of(*type, version))
      return type;
  if (type->is_incidental || is_another_projects(group, *type))
    return nullptr;
  object["apiVersion"].reject(fmt::format("must be {} for {}, not {}",
                                          api_version_of(*type, type->versions.front()), type->name,
                                          quote(api_version)));
}

bool is_list_kind(std::string_view name) {
  constexpr std::string_view list = "List";
  return name == list
         || (name.ends_with(list) && find_kind(name.substr(0, name.size() - list.size())));
}

} // namespace troupe::manifests
