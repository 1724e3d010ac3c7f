#pragma once

// A PUT replaces a whole policy or set, so acting on a partial picture is an outage. The input
// barrier checks that everyone whom the caches name as a contributor has reported.

#include "actors/common/gateway_options.hpp"
#include "actors/rules/observed/supply.hpp"
#include "actors/rules/table/gateway_input.hpp"
#include <ranges>

namespace troupe {

struct load_balancer_inputs {
  std::vector<shared<gateway_intent>> intents;
  /// The Gateways that want to be served, with their routes.
  std::vector<rules::gateway_input> serving;
  /// What stands for contributors that were quarantined before they ever reported.
  std::set<int> frozen_ports;
  /// The ports that such a TCP, TLS or UDP route may own.
  std::set<int> ports_of_frozen_streams;
  std::set<rules::route_tag> frozen_routes;
  /// The first that has yet to report, such as "route shop/cart". Empty if all have.
  std::string awaited;

  bool operator==(const load_balancer_inputs&) const = default;
};

/// Adds one Gateway that wants to be served, with its routes.
task<done> collect_routes(context& self, shared<gateway_intent> intent,
                          load_balancer_inputs& present);

task<load_balancer_inputs> collect_gateways_and_routes(context& self, std::string load_balancer_id,
                                                       shared<gateway_options> options);

struct service_inputs {
  rules::backend_supply supply;
  std::string awaited;
  /// Some pod of the proxy is not terminating.
  bool proxy_has_successor = false;

  bool operator==(const service_inputs&) const = default;
};

/// The Services that some Gateways' routes and policies send to.
class named_services {
public:
  explicit named_services(const std::vector<rules::gateway_input>& serving = {}) {
    follow({}, serving);
  }

  /// `before` is what it was last given. It looks only at routes that differ.
  void follow(const std::vector<rules::gateway_input>& before,
              const std::vector<rules::gateway_input>& now);
  auto keys() const { return uses_ | std::views::keys; }

private:
  void count(const std::set<object_key>& keys, int times);

  std::map<object_key, int> uses_;
};

/// `present` must outlive the call, as must the Services that are `named` by it.
task<service_inputs> collect_services(context& self, const load_balancer_inputs& present,
                                      const named_services& named);

/// Adds what OCI's checks say, on the leader.
task<done> collect_health(context& self, service_inputs& services);

/// Of the TrafficPolicies that may refuse a request.
std::set<std::string> policy_uids_in(const std::vector<rules::gateway_input>& serving);

/// A policy may be deleted just before the routes that would then take its requests. So if one of
/// these has gone, this waits for them, and collects again.
task<load_balancer_inputs> collect_once_quiet(context& self, std::set<std::string> policy_uids,
                                              std::function<task<load_balancer_inputs>()> collect);

/// Adds the security group that Troupe keeps for the load balancer. `present` must outlive the
/// call.
task<done> collect_own_group(context& self, const load_balancer_inputs& present,
                             service_inputs& services);

/// Adds whether a firewall is awaited. `present` must outlive the call.
task<done> collect_firewall(context& self, const load_balancer_inputs& present,
                            service_inputs& services);

/// Adds the fallback proxy, whose Service that is. `passes_through` says that OCI passes some port
/// through now.
task<done> collect_proxy(context& self, object_key service_key, bool passes_through,
                         service_inputs& services);

} // namespace troupe
