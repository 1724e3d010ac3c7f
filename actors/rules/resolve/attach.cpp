#include "actors/rules/resolve/attach.hpp"

#include "actors/rules/core/hostnames.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

bool meets(const string_map& labels, const label_requirement& requirement) {
  const bool exists = labels.contains(requirement.key);
  const bool is_listed = exists && contains(requirement.values, labels.at(requirement.key));
  switch (requirement.op) {
  case label_requirement::test::in:
    return is_listed;
  case label_requirement::test::not_in:
    return !is_listed;
  case label_requirement::test::exists:
    return exists;
  case label_requirement::test::does_not_exist:
    return !exists;
  case label_requirement::test::invalid:
    break;
  }
  return false;
}

bool is_named_by(const listener& listener, const object_key& gateway_key,
                 const attaching_route& route, const parent_ref& parent) {
  return names_owner(parent, route.id.key.ns, gateway_key, listener) && selects(parent, listener);
}

/// The listener's protocol must be one that Troupe can serve.
bool supports(const listener& candidate, std::string_view kind) {
  const auto& traits = traits_of(kind);
  const auto is_asked_for = [&](const group_kind& each) {
    return each.group == gateway_group && each.kind == kind;
  };
  const bool lacks_http2 = candidate.protocol == "HTTP" && !candidate.can_pass_through;
  return contains(traits.protocols, candidate.protocol) && (!traits.is_grpc() || !lacks_http2)
         && (candidate.route_kinds.empty()
             || std::ranges::any_of(candidate.route_kinds, is_asked_for));
}

bool allows(const listener& listener, const object_key& gateway_key, const attaching_route& route) {
  return !check_protocol(listener) && supports(listener, route.id.kind)
         && admits(listener.routes_from, listener.set.value_or(gateway_key).ns, route.id.key.ns,
                   route.namespace_labels);
}

bool shares_a_hostname(const listener& listener, const attaching_route& route) {
  return route.hostnames.empty() || std::ranges::any_of(route.hostnames, [&](const auto& each) {
           return overlap(listener.hostname, each);
         });
}

std::string why_not_allowed(const attaching_route& route) {
  return fmt::format("no listener allows {}s from namespace {}; see allowedRoutes{}", route.id.kind,
                     route.id.key.ns,
                     traits_of(route.id.kind).is_grpc()
                         ? ", and mind that only the fallback proxy serves gRPC on HTTP listeners"
                     : traits_of(route.id.kind).is_stream() ? ", and the listeners' protocols"
                                                            : "");
}

} // namespace

std::optional<rejection> check_protocol(const listener& candidate) {
  const auto& protocol = candidate.protocol;
  const bool is_network = candidate.served_by == balancer::network;
  if (!candidate.is_http() && protocol != "TLS" && protocol != "TCP" && protocol != "UDP")
    return rejection{"UnsupportedProtocol", fmt::format("protocol {} is not supported", protocol)};
  const bool is_for_network =
      protocol == "TLS" ? candidate.tls.is_passthrough : !candidate.is_http();
  if (is_for_network == is_network || (candidate.can_pass_through && protocol != "UDP"))
    return std::nullopt;
  const auto remedy = fmt::format(
      "needs a class of the {} controller{}",
      is_network ? "load-balancer" : "network-load-balancer",
      protocol == "UDP" ? "" : ", or a port that can be passed through to the fallback proxy");
  if (protocol == "TLS")
    return rejection{
        "UnsupportedValue",
        fmt::format("tls.mode {} {}", is_network ? "Terminate" : "Passthrough", remedy)};
  return rejection{"UnsupportedProtocol",
                   fmt::format("protocol {} is not supported here; it {}", protocol, remedy)};
}

std::vector<group_kind> supported_kinds(const listener& candidate) {
  std::vector<group_kind> kinds;
  if (check_protocol(candidate))
    return kinds;
  for_each_route_kind([&]<class Route>() {
    if (supports(candidate, Route::type.name))
      kinds.push_back({gateway_group, Route::type.name});
  });
  return kinds;
}

bool admits(const namespace_filter& filter, const std::string& own_ns, const std::string& ns,
            const string_map& labels) {
  switch (filter.from) {
  case namespace_filter::choice::same:
    return ns == own_ns;
  case namespace_filter::choice::all:
    return true;
  case namespace_filter::choice::selected:
    return std::ranges::all_of(filter.selector,
                               [&](const auto& requirement) { return meets(labels, requirement); });
  case namespace_filter::choice::none:
    break;
  }
  return false;
}

bool names_owner(const parent_ref& parent, const symbol& route_ns, const object_key& gateway_key,
                 const listener& listener) {
  return (listener.set ? parent.is_listener_set() : parent.is_gateway())
         && parent.resolved_from(route_ns) == listener.set.value_or(gateway_key);
}

bool selects(const parent_ref& parent, const listener& listener) {
  return (parent.section_name.empty() || parent.section_name == listener.name)
         && parent.port.value_or(listener.port) == listener.port;
}

bool takes(const listener& listener, const object_key& gateway_key, const attaching_route& route,
           const parent_ref& parent) {
  return is_named_by(listener, gateway_key, route, parent) && allows(listener, gateway_key, route)
         && shares_a_hostname(listener, route);
}

attachment attach(const attaching_route& route, const parent_ref& parent,
                  const object_key& gateway_key, const std::vector<listener>& listeners) {
  std::vector<const listener*> left;
  for (const auto& listener : listeners)
    if (is_named_by(listener, gateway_key, route, parent))
      left.push_back(&listener);
  if (left.empty())
    return {{},
            {{"NoMatchingParent",
              "the " + parent.type.kind + " has no listener with that sectionName and port"}}};

  std::erase_if(left,
                [&](const listener* listener) { return !allows(*listener, gateway_key, route); });
  if (left.empty())
    return {{}, {{"NotAllowedByListeners", why_not_allowed(route)}}};

  std::erase_if(left,
                [&](const listener* listener) { return !shares_a_hostname(*listener, route); });
  if (left.empty())
    return {{}, {{"NoMatchingListenerHostname", "no listener's hostname matches the route's"}}};
  return {left, std::nullopt};
}

} // namespace troupe::rules
