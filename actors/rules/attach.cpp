#include "actors/rules/attach.hpp"

#include "actors/rules/hostnames.hpp"

#include <algorithm>

namespace troupe::rules {
namespace {

const group_kind http_route_kind{std::string{gateway_group}, "HTTPRoute"};

bool meets(const string_map& labels, const label_requirement& requirement) {
  const auto label = labels.find(requirement.key);
  const bool exists = label != labels.end();
  const bool is_listed = exists && std::ranges::count(requirement.values, label->second) > 0;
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

bool allows_namespace(const listener& door, const applicant& route, const std::string& gateway_ns) {
  switch (door.routes_from) {
  case listener::namespaces::same:
    return route.ns == gateway_ns;
  case listener::namespaces::all:
    return true;
  case listener::namespaces::selected:
    return std::ranges::all_of(door.namespace_selector, [&](const auto& requirement) {
      return meets(route.namespace_labels, requirement);
    });
  case listener::namespaces::none:
    break;
  }
  return false;
}

bool is_named_by(const listener& door, const parent_ref& parent) {
  return (parent.section_name.empty() || parent.section_name == door.name)
         && parent.port.value_or(door.port) == door.port;
}

} // namespace

std::optional<rejection> check_listener(const listener& candidate) {
  if (candidate.protocol == "HTTP")
    return std::nullopt;
  return rejection{"UnsupportedProtocol",
                   "protocol " + candidate.protocol + " is not supported; only HTTP is"};
}

std::vector<group_kind> supported_kinds(const listener& candidate) {
  const bool allows_http = candidate.route_kinds.empty()
                           || std::ranges::count(candidate.route_kinds, http_route_kind) > 0;
  if (check_listener(candidate) || !allows_http)
    return {};
  return {http_route_kind};
}

attachment attach(const applicant& route, const parent_ref& parent, const std::string& gateway_ns,
                  const std::vector<listener>& listeners) {
  std::vector<const listener*> left;
  for (const auto& door : listeners)
    if (is_named_by(door, parent))
      left.push_back(&door);
  if (left.empty())
    return {{},
            {{"NoMatchingParent", "the Gateway has no listener with that sectionName and port"}}};

  std::erase_if(left, [&](const listener* door) {
    return supported_kinds(*door).empty() || !allows_namespace(*door, route, gateway_ns);
  });
  if (left.empty())
    return {{},
            {{"NotAllowedByListeners",
              "no listener allows HTTPRoutes from namespace " + route.ns + "; see allowedRoutes"}}};

  std::erase_if(left, [&](const listener* door) {
    return intersect(door->hostname, route.hostnames).empty();
  });
  if (left.empty())
    return {{}, {{"NoMatchingListenerHostname", "no listener's hostname matches the route's"}}};
  return {left, std::nullopt};
}

bool is_recorded_by(const gateway& candidate, const std::string& controller_name) {
  return candidate.record && candidate.record->controller_name == controller_name;
}

bool is_served_by(const gateway& candidate, const gateway_class* its_class,
                  const std::string& controller_name) {
  return its_class != nullptr ? its_class->controller_name == controller_name
                              : is_recorded_by(candidate, controller_name);
}

} // namespace troupe::rules
