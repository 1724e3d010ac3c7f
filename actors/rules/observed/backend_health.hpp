#pragma once

// Whether requests would find a healthy backend, by the checks of OCI and of the fallback proxy.

#include "actors/rules/observed/names.hpp"
#include "actors/rules/observed/supply.hpp"
#include "messages/boards/set_health_demand.hpp"
#include "messages/route/lowered_rule.hpp"

namespace troupe::rules {

/// The health of the backends that the set has in OCI.
health_state health_of_set(const std::string& set_name, const oci::configuration& observed,
                           const backend_supply& supply);

/// OCI has had long enough to report on the set, and has not.
bool is_unreported(const std::string& set_name, const backend_supply& supply);

/// Whether the proxy reaches the port's pods. With none to reach it has no trouble.
health_state reach_of(const service_port& target, const backend_supply& supply);

/// A backend set that leads to the proxy, and the proxy's port that it sends to.
struct proxy_path {
  std::string set;
  service_port target;
};

/// Whether OCI reaches the proxy, by that path or else by the default set. It is unhealthy too if
/// it has no pod, or cannot believe OCI.
health_state health_of_proxy(const backend_supply& supply, const proxy_path& path);
health_state health_of_proxy(const backend_supply& supply, const names& naming);

/// Why the proxy is unhealthy at that port of its own.
std::string describe_proxy_failure(const backend_supply& supply, const service_port& target);

/// The ports that the proxy sends a route's requests to, if it gets any.
std::set<service_port> ports_of(const lowered_rule& rule);

/// The sets to ask OCI about. It says nothing of a set that no listener leads to. The caller sets
/// the report's key and term.
/// The sets that are as `before` share their backends with it.
set_health_demand sets_to_check(const oci::configuration& observed, const names& naming,
                                const set_health_demand& before);

} // namespace troupe::rules
