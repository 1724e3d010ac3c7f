#include "actors/rules/observed/backend_health.hpp"

#include "actors/rules/core/reachability.hpp"

namespace troupe::rules {
namespace {

/// kube-proxy would give every caller its node's address.
bool hides_sources(const backend_supply& supply) {
  return supply.nodes && !supply.services.at(supply.proxy->target.service)->serving_nodes;
}

} // namespace

health_state health_of_set(const std::string& set_name, const oci::configuration& observed,
                           const backend_supply& supply) {
  return supply.checks ? find_or_empty(*supply.checks, set_name).of(backends_in(observed, set_name))
                       : health_state::healthy;
}

bool is_unreported(const std::string& set_name, const backend_supply& supply) {
  return supply.checks
         && (find_or_empty(*supply.checks, set_name).is_overdue
             || find_or_empty(*supply.checks, set_name).is_unanswered);
}

health_state reach_of(const service_port& target, const backend_supply& supply) {
  const auto* const pods = ready_pods_of(target, supply);
  // Only the proxy knows the addresses of an ExternalName.
  if (const auto& report = find_or_empty(supply.services, target.service);
      report && !report->external_name.empty() && supply.proxy && supply.proxy->checks) {
    const auto& results = find_or_empty(*supply.proxy->checks, target);
    return results.passing->empty() && !results.failing.empty() ? health_state::unhealthy
                                                                : health_state::healthy;
  }
  if (!supply.proxy || !supply.proxy->checks || pods == nullptr || pods->empty())
    return health_state::healthy;
  return find_or_empty(*supply.proxy->checks, target).of(*pods);
}

health_state health_of_proxy(const backend_supply& supply, const names& naming) {
  return supply.proxy ? health_of_proxy(supply, {naming.default_set(), supply.proxy->target})
                      : health_state::unchecked;
}

health_state health_of_proxy(const backend_supply& supply, const proxy_path& path) {
  const auto pods = destinations_of(path.target, supply);
  if (!pods)
    return health_state::unchecked;
  if (pods->backends.empty() || hides_sources(supply))
    return health_state::unhealthy;
  if (!supply.checks)
    return health_state::healthy;
  const auto& results = find_or_empty(*supply.checks, path.set);
  const auto found = results.of(pods->backends);
  if (found != health_state::unchecked)
    return found;
  // Every pod may have been replaced since OCI was last asked.
  if (results.of(pods->leaving) == health_state::healthy)
    return health_state::healthy;
  return results.is_overdue ? health_state::unhealthy : found;
}

std::string describe_proxy_failure(const backend_supply& supply, const service_port& target) {
  const auto pods = destinations_of(target, supply);
  if (!pods)
    return "Service " + to_string(target.service) + " is not known";
  if (pods->backends.empty())
    return pods->why_none;
  if (hides_sources(supply))
    return "its Service needs externalTrafficPolicy: Local, for it to tell the load balancer from "
           "other callers";
  return "OCI does not find it healthy; security rules must let the load balancer reach port "
         + std::to_string(pods->backends.begin()->port) + " of its "
         + (supply.nodes ? "nodes" : "pods");
}

std::set<service_port> ports_of(const lowered_rule& rule) {
  std::set<service_port> ports;
  if (rule.proxied)
    for (const auto& each : rule.proxied->backends)
      if (each.destination)
        ports.insert(each.destination->target);
  return ports;
}

set_health_demand sets_to_check(const oci::configuration& observed, const names& naming,
                                const set_health_demand& before) {
  set_health_demand demand;
  for (const auto& [name, set] : observed.backend_sets) {
    if (!naming.is_ours(name) || set.fails_open || set.backends.empty()
        || !is_reached(observed, name))
      continue;
    if (auto& backends = demand.sets[name] = find_or_empty(before.sets, name);
        *backends != set.backends)
      backends = set.backends;
  }
  return demand;
}

} // namespace troupe::rules
