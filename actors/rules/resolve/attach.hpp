#pragma once

// attach: which listeners take a route.

#include "messages/base/rejection.hpp"
#include "messages/boards/route_report.hpp"
#include "messages/kinds/listener.hpp"

namespace troupe::rules {

/// A Gateway or a ListenerSet, with its listeners marked for what is to serve them.
template <class T>
shared<T> on_balancer(shared<T> owner, balancer type, bool can_pass_through = false) {
  if (type == balancer::load_balancer && !can_pass_through)
    return owner;
  auto marked = *owner;
  for (auto& listener : marked.listeners) {
    listener.served_by = type;
    listener.can_pass_through = can_pass_through;
  }
  return share(std::move(marked));
}

/// Why Troupe cannot serve this listener's protocol, if it cannot.
std::optional<rejection> check_protocol(const listener& candidate);

/// The kinds of route that the listener both allows and can carry.
std::vector<group_kind> supported_kinds(const listener& candidate);

/// Whether an object in `ns`, which has `labels`, may attach to one in `own_ns`.
bool admits(const namespace_filter& filter, const std::string& own_ns, const std::string& ns,
            const string_map& labels);

/// What a listener asks of a route.
struct attaching_route {
  route_id id;
  const string_map& namespace_labels;
  const std::vector<std::string>& hostnames;
};

inline attaching_route as_attaching(const route_report& route) {
  return {route.id(), *route.namespace_labels, route.hostnames};
}

/// Whether the parentRef names the Gateway, or the ListenerSet, that the listener belongs to.
bool names_owner(const parent_ref& parent, const symbol& route_ns, const object_key& gateway_key,
                 const listener& listener);

/// Whether the parentRef's `sectionName` and `port` fit the listener.
bool selects(const parent_ref& parent, const listener& listener);

/// Whether the listener, of that Gateway or of one of its sets, takes the route by this parentRef.
bool takes(const listener& listener, const object_key& gateway_key, const attaching_route& route,
           const parent_ref& parent);

struct attachment {
  std::vector<const listener*> listeners;
  /// Why no listener takes the route, if none does.
  std::optional<rejection> rejected;
};

/// The listeners that take the route by this parentRef, or the reason that none does.
attachment attach(const attaching_route& route, const parent_ref& parent,
                  const object_key& gateway_key, const std::vector<listener>& listeners);

} // namespace troupe::rules
