#include "adapters/doctor/gateways.hpp"

#include "actors/rules/core/conditions.hpp"
#include "actors/rules/core/parent_entries.hpp"
#include "adapters/doctor/findings.hpp"

namespace troupe::doctor {
namespace {

const std::string unhealthy_reason = "BackendsUnhealthy";
const std::string no_endpoints_reason = "NoReadyEndpoints";

std::vector<site> gateways_among(const std::vector<site>& sites) {
  return filtered(sites, [](const site& each) { return each.subject != nullptr; });
}

std::string describe_command(std::string_view kind, const object_key& key) {
  return fmt::format("kubectl -n {} describe {} {}", key.ns, kind, key.name);
}

/// Calls `visit` with each route, and each condition that Troupe has given it.
void for_each_route_condition(const plan::objects_by_kind& objects, const gateway_options& options,
                              auto visit) {
  for_each_route_kind([&]<class Route>() {
    for (const auto& subject : all_of<Route>(objects))
      for (const auto& entry : subject->status)
        if (options.answers_to(entry.controller_name))
          for (const auto& each : entry.conditions)
            visit(*subject, each);
  });
}

std::string about(const route& subject, const condition& state) {
  return fmt::format("{} {}: {}", subject.route_kind().name, to_string(subject.meta.key),
                     state.message);
}

void check_gateway(findings& found, const site& place) {
  const auto& status = place.subject->status;
  const auto remedy = "Mend what that names. Its Events say more:\n"
                      + describe_command("gateway", place.subject->meta.key);
  if (const auto problem = std::ranges::find_if(status.conditions, rules::is_problem);
      problem != status.conditions.end())
    found.fail(fmt::format("{}: {}", place.name, problem->message), remedy);
  else if (!place.is_programmed())
    found.warn(place.name + " is not Programmed yet",
               "A new load balancer takes a few minutes. Follow it with:\n"
                   + describe_command("gateway", place.subject->meta.key));
  for (const auto& each : status.listeners)
    if (const auto problem = std::ranges::find_if(each.conditions, rules::is_problem);
        problem != each.conditions.end())
      found.warn(fmt::format("{}, listener {}: {}", place.name, each.name, problem->message),
                 remedy);
}

void check_route_health(findings& found, const route& subject, const condition& state) {
  if (state.reason == unhealthy_reason)
    found.fail(about(subject, state), "Make the Pods pass that check. If they answer from inside "
                                      "the cluster, see the network-rules check.");
  else if (state.reason == rules::proxy_unavailable)
    found.fail(about(subject, state), "See the proxy and network-rules checks.");
  else if (state.reason == no_endpoints_reason)
    found.warn(about(subject, state),
               "Check that the Service's selector matches Pods that are ready.");
}

void check_set_health(findings& found, oci_reader& cloud, const site& place,
                      const oci::backend_set& set) {
  const auto health = cloud.health(place.load_balancer_id(), set.name);
  if (!health) {
    found.skip("the health of " + place.name, health.error());
    return;
  }
  const auto serving =
      filtered(set.backends, [](const oci::backend& each) { return !each.drain && !each.offline; });
  const auto failing =
      filtered(map_to_vector(serving,
                             [](const oci::backend& each) {
                               return fmt::format("{}:{}", each.address, each.port);
                             }),
               [&](const std::string& name) {
                 return health->critical.contains(name) || health->warning.contains(name);
               });
  if (!failing.empty())
    found.add(failing.size() == serving.size() ? verdict::fail : verdict::warn,
              fmt::format("{}: OCI's health check fails for {} of {} in {}: {}", place.name,
                          failing.size(), counted(serving.size(), "backend"), set.name,
                          join(failing | std::views::take(5), ", ")),
              "Check that they listen on that port, and that security rules and NetworkPolicies "
              "admit the load balancer's subnet.");
}

void check_oci_health(findings& found, oci_reader& cloud, const site& place,
                      const rules::names& naming) {
  const auto id = place.load_balancer_id();
  const auto observed = cloud.load_balancer(id);
  const auto sets = observed ? cloud.health(id) : observed.error();
  if (!sets) {
    found.skip("the load balancer of " + place.name, sets.error());
    return;
  }
  for (const auto& [name, set] : observed->config.backend_sets)
    if (naming.is_ours(name) && !set.fails_open
        && (sets->critical.contains(name) || sets->warning.contains(name)))
      check_set_health(found, cloud, place, set);
}

} // namespace

report check_configs(const std::vector<site>& sites, const gateway_options& options) {
  findings found{"config"};
  if (sites.empty())
    found.warn("no GatewayClass has the controllerName " + options.controller_name,
               "Set gatewayClass.create=true in the chart, with compartmentId and subnetIds under "
               "gatewayClass.config.");
  for (const auto& each : sites) {
    if (!each.rejection.empty())
      found.fail(each.name + ": " + each.rejection,
                 "Mend its parametersRef, or the config that it names. The fields are in:\nkubectl "
                 "explain gatewayconfig.spec");
    else if (!each.subject && !each.can_create() && !each.settings.load_balancer_id
             && !is_class_in_use(each, sites))
      found.warn(each.name
                     + " names no place for a load balancer, so the tenancy was not checked for it",
                 "Give its config compartmentId and subnetIds, or give each Gateway a config that "
                 "has them.");
  }
  const auto classes = filtered(sites, [](const site& each) { return !each.subject; });
  return found.or_pass("found " + join(map_to_vector(classes, &site::name), ", "));
}

report check_gateways(const std::vector<site>& sites) {
  findings found{"gateways"};
  const auto gateways = gateways_among(sites);
  for (const auto& each : gateways)
    check_gateway(found, each);
  return found.or_pass(gateways.empty() ? "there is no Gateway yet"
                                        : counted(gateways.size(), "Gateway") + " Programmed");
}

report check_routes(const plan::objects_by_kind& objects, const gateway_options& options) {
  // The first two follow from another condition, and the rest are a matter of health.
  const std::set<std::string> told_elsewhere{rules::not_accepted_reason, rules::unresolved_reason,
                                             unhealthy_reason, no_endpoints_reason,
                                             rules::proxy_unavailable};
  findings found{"routes"};
  for_each_route_condition(objects, options, [&](const route& subject, const condition& state) {
    if (rules::is_problem(state) && !told_elsewhere.contains(state.reason))
      found.warn(about(subject, state),
                 "Mend what that names. Its status says more:\n"
                     + describe_command(subject.route_kind().plural, subject.meta.key));
  });
  return found.or_pass("no route reports an error");
}

report check_backend_health(const std::vector<site>& sites, const plan::objects_by_kind& objects,
                            const gateway_options& options, oci_reader* cloud) {
  findings found{"backend-health"};
  for_each_route_condition(objects, options, [&](const route& subject, const condition& state) {
    check_route_health(found, subject, state);
  });
  const auto gateways = gateways_among(sites);
  auto ids = load_balancer_ids(gateways);
  const auto count = ids.size();
  if (cloud == nullptr && count > 0)
    found.add(verdict::skip, "OCI's own health checks cannot be read",
              "Mend the credentials first.");
  if (cloud != nullptr) {
    cloud->prefetch_health(ids);
    for (const auto& each : gateways)
      if (ids.erase(each.load_balancer_id()) > 0)
        check_oci_health(found, *cloud, each, options.naming);
  }
  return found.or_pass(count == 0 ? "there is no load balancer yet"
                                  : "no route reports unhealthy backends, and nor does OCI on "
                                        + counted(count, "load balancer"));
}

report check_rollouts(const plan::objects_by_kind& objects, const gateway_options& options) {
  findings found{"rollouts"};
  for_each_route_condition(objects, options, [&](const route& subject, const condition& state) {
    if (state.type != rules::rollouts_condition || state.status != truth::yes)
      return;
    found.warn(
        about(subject, state),
        "Do as that says, or let the proxy carry the route: leave it on, with placement Auto.");
  });
  return found.or_pass("no route would lose requests to a rollout");
}

} // namespace troupe::doctor
