#pragma once

// attach: which listeners take a route.

#include "actors/rules/conditions.hpp"
#include "messages/gateway_api.hpp"

namespace troupe::rules {

/// Why Troupe cannot serve this listener, if it cannot.
std::optional<rejection> check_listener(const listener& candidate);

/// The kinds of route that the listener both allows and can carry.
std::vector<group_kind> supported_kinds(const listener& candidate);

/// What a listener asks of a route.
struct applicant {
  const std::string& ns;
  const string_map& namespace_labels;
  const std::vector<std::string>& hostnames;
};

struct attachment {
  std::vector<const listener*> listeners;
  /// Set if, and only if, no listener takes the route.
  std::optional<rejection> refusal;
};

/// Follows one parentRef into the listeners of the Gateway that it names.
attachment attach(const applicant& route, const parent_ref& parent, const std::string& gateway_ns,
                  const std::vector<listener>& listeners);

/// Whether the Gateway's own record names this controller.
bool is_recorded_by(const gateway& candidate, const std::string& controller_name);

/// A Gateway is ours if its class is. With no class to ask, it stays with whoever programmed it.
bool is_served_by(const gateway& candidate, const gateway_class* its_class,
                  const std::string& controller_name);

} // namespace troupe::rules
