#include "actors/rules/resolve.hpp"

#include "actors/rules/condition_language.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

bool permits(const reference_grant& grant, const std::string& route_ns, const object_ref& target) {
  const auto names_route = [&](const reference_grant::source& from) {
    return from.type.group == gateway_group && from.type.kind == "HTTPRoute" && from.ns == route_ns;
  };
  const auto names_target = [&](const reference_grant::target& to) {
    return to.type == target.type && (to.name.empty() || to.name == target.key.name);
  };
  return grant.meta.key.ns == target.key.ns && std::ranges::any_of(grant.from, names_route)
         && std::ranges::any_of(grant.to, names_target);
}

std::optional<rejection> check_port(const service& backend, int number) {
  const auto name = to_string(backend.meta.key);
  const auto port = std::ranges::find_if(backend.ports, [&](const service::port& each) {
    return each.number == number && each.protocol == "TCP";
  });
  if (port == backend.ports.end())
    return {{"BackendNotFound", fmt::format("Service {} has no TCP port {}", name, number)}};

  static const std::set<std::string> not_plain_http{"kubernetes.io/h2c", "kubernetes.io/wss",
                                                    "https", "grpc"};
  if (not_plain_http.contains(port->app_protocol))
    return {{"UnsupportedProtocol",
             fmt::format("port {} of Service {} has appProtocol {}, but OCI sends it HTTP/1.1",
                         number, name, port->app_protocol)}};
  return std::nullopt;
}

std::optional<rejection> check_backend(const backend_ref& ref, const std::string& route_ns,
                                       const referents& found) {
  const auto name = to_string(ref.target.key);
  if (!is_service(ref.target))
    return {{"InvalidKind", fmt::format("backend {} is of kind {} in group \"{}\", not a Service",
                                        name, ref.target.type.kind, ref.target.type.group)}};
  // The grant comes first, so that status does not reveal what another namespace holds.
  if (ref.target.key.ns != route_ns && std::ranges::none_of(found.grants, [&](const auto& grant) {
        return permits(*grant, route_ns, ref.target);
      }))
    return {{"RefNotPermitted", "no ReferenceGrant allows Service " + name}};

  const auto backend = found.services.find(ref.target.key);
  if (backend == found.services.end() || !backend->second)
    return {{"BackendNotFound", "Service " + name + " does not exist"}};
  if (backend->second->is_external_name)
    return {{"InvalidKind", "Service " + name + " has type ExternalName, which is not supported"}};
  return check_port(*backend->second, ref.port.value_or(0));
}

std::optional<std::string> unsupported_field(const route_rule& rule) {
  if (!rule.unsupported_fields.empty())
    return rule.unsupported_fields.front() + " is not supported";
  for (std::size_t index = 0; index < rule.matches.size(); ++index)
    if (const auto obstacle = obstacle_to(normalized(rule.matches[index])))
      return fmt::format("matches[{}].{}", index, *obstacle);
  if (std::ranges::count_if(rule.backends, [](const auto& ref) { return ref.weight > 0; }) > 1)
    return "backendRefs has several entries with a weight above 0, which is not supported";
  return std::nullopt;
}

resolved_rule with_matches_of(const route_rule& rule) {
  resolved_rule sorted;
  for (const auto& written : rule.matches) {
    auto match = normalized(written);
    (obstacle_to(match) ? sorted.dropped_matches : sorted.matches).push_back(std::move(match));
  }
  return sorted;
}

/// The slices follow a renamed port a moment after the Service does.
bool lags_behind(const endpoint_slice& slice, const service& subject) {
  return std::ranges::any_of(slice.ports, [&](const auto& port) {
    return std::ranges::count(subject.ports, port.first, &service::port::name) == 0;
  });
}

} // namespace

bool is_service(const object_ref& target) {
  return target.type.group.empty() && target.type.kind == "Service";
}

resolution resolve(const route& subject, const referents& found) {
  resolution resolved;
  for (const auto& rule : subject.rules) {
    const auto unsupported = unsupported_field(rule);
    if (unsupported)
      resolved.unsupported.push_back(
          fmt::format("spec.rules[{}].{}", resolved.rules.size(), *unsupported));

    auto& served = resolved.rules.emplace_back(with_matches_of(rule));
    served.why_closed =
        unsupported ? resolved.unsupported.back() : "it has no backend with a weight";
    for (const auto& ref : rule.backends) {
      const auto broken = check_backend(ref, subject.meta.key.ns, found);
      if (!resolved.broken_reference)
        resolved.broken_reference = broken;
      if (unsupported || ref.weight == 0)
        continue;
      served.why_closed = broken ? broken->message : "";
      served.weight = ref.weight;
      if (broken)
        resolved.has_failing_backend = true;
      else
        served.backend = service_port{ref.target.key, ref.port.value_or(0)};
    }
  }
  return resolved;
}

std::map<int, std::set<oci::backend>>
ready_endpoints(const service& subject, const std::vector<shared<endpoint_slice>>& slices) {
  const bool slices_lag =
      std::ranges::any_of(slices, [&](const auto& slice) { return lags_behind(*slice, subject); });
  std::map<int, std::set<oci::backend>> ready;
  for (const auto& port : subject.ports) {
    if (port.protocol != "TCP")
      continue;
    std::set<oci::backend> backends;
    bool is_named = false;
    for (const auto& slice : slices) {
      const auto target = slice->ports.find(port.name);
      is_named = is_named || target != slice->ports.end();
      if (!slice->is_ipv4 || target == slice->ports.end())
        continue;
      for (const auto& endpoint : slice->endpoints)
        if (endpoint.is_ready)
          backends.insert({endpoint.address, target->second});
    }
    if (is_named || !slices_lag)
      ready[port.number] = std::move(backends);
  }
  return ready;
}

} // namespace troupe::rules
