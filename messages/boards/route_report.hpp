#pragma once

#include "messages/base/copy_on_write.hpp"
#include "messages/boards/policy_report.hpp"
#include "messages/boards/report.hpp"
#include "messages/kinds/routes.hpp"
#include "messages/route/lowered_rule.hpp"

namespace troupe {

/// A route with its backends checked. It says nothing of listeners, so it stays true when a
/// Gateway changes; and nothing of addresses, so it stays true when pods do.
struct route_report : object_report {
  static constexpr kind type{"RouteReport"};

  /// One board holds the reports of all kinds of route.
  static object_key key_of(const route_id& id) {
    if (id.kind == http_route::type.name)
      return id.key;
    return {id.key.ns, id.key.name + ":" + std::string{id.kind}};
  }

  std::vector<std::string> index_keys() const override {
    auto lookups = parent_index_keys(parents, id().key.ns);
    for (const auto& key : services)
      lookups.push_back(concerning_service(key));
    return lookups;
  }

  const route_id& id() const { return source.id; }
  const route_traits& traits() const { return traits_of(id().kind); }

  /// The Services whose endpoints it sends requests to.
  std::set<object_key> services_in_use() const;

  std::vector<parent_ref> parents;
  std::vector<std::string> hostnames;
  copy_on_write<string_map> namespace_labels;
  std::vector<lowered_rule> rules;
  /// The TrafficPolicies that name the route, or a rule of it.
  policy_list policies;
  /// The route is new, and its policies may be yet to come. The report says nothing else.
  bool awaits_policies = false;
  /// To know whom a change affects: each Service that it names and may use, and its Gateways.
  std::vector<object_key> services;
  std::vector<std::pair<object_key, balancer>> gateways;
  report_time made;

  bool operator==(const route_report&) const = default;
};

} // namespace troupe
