#include "actors/rules/place/streams.hpp"

#include "actors/rules/core/age.hpp"
#include "actors/rules/core/hostnames.hpp"
#include "actors/rules/observed/backend_health.hpp"
#include "actors/rules/place/oci_policies.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::rules {
namespace {

reason why_passed_over(const listener& listener, const route_id& oldest) {
  return {listener.protocol == "TLS" ? cause::tls_listener_has_older_route
                                     : cause::listener_has_older_route,
          {listener.name, std::string{oldest.kind}, to_string(oldest.key)}};
}

bool name_the_same(const backend_group& one, const backend_group& other) {
  const auto meaning = [](const weighted_backend& each) {
    return std::tie(each.target.service, each.target.port, each.weight, each.is_left_out);
  };
  return std::ranges::is_permutation(one.members, other.members, {}, meaning, meaning);
}

placed_route& add_stream_route(placement& placed, const shared<route_report>& report,
                               const served_listener& served, const names& naming) {
  auto& route = placed.routes[report->meta.key];
  if (!route.report)
    route = {report, tag_of(report->id())};
  route.attach_to(served, naming);
  route.sizes.try_emplace(served.spec->port);
  route.hosts.insert({served.spec->port});
  const auto policies = policies_on_streams(served);
  route.note_policies(policies, policies);
  return route;
}

/// For a route that OCI cannot serve, and the proxy could.
void wait_for_proxy(const placement& placed, placed_route& route, int port, reason why) {
  route.suspension = placed.with_obstacle(std::move(why), port);
  if (placed.is_preparing(port))
    route.awaited_port = port;
}

/// A live port goes on as it was while the proxy is made ready to enforce its policy.
std::optional<reason> why_closed_by_policy(const placement& placed, const served_listener& served) {
  const auto port = served.spec->port;
  const auto policies = policies_on_streams(served);
  if (auto why = why_streams_are_closed(policies))
    return why;
  if (policies.empty() || (placed.is_preparing(port) && !placed.pass_throughs.at(port).is_down))
    return std::nullopt;
  return placed.with_obstacle({cause::policy_needs_proxy, {policies.front()->title()}}, port);
}

/// A port's TCP or its UDP.
struct transport {
  served_listener served;
  /// The route that owns the transport, or null if none has a backend.
  placed_route* route = nullptr;

  bool is_udp() const { return served.spec->point().is_udp; }
};

/// Leaves only the transports that the set is right for.
void fill_shared_set(placement& placed, const std::string& set,
                     std::vector<transport>& transports) {
  std::erase_if(transports, [](const transport& each) { return each.route == nullptr; });
  sort_by_age(transports,
              [](const transport& each) -> auto& { return each.route->report->source; });
  const auto& older = *transports.front().route;
  placed.sets[set] = older.sets.at(set);
  if (transports.size() == 1)
    return;
  auto& newer = *transports.back().route;
  if (name_the_same(older.sets.at(set), newer.sets.at(set))) {
    placed.tcp_udp_pairs[set] = {newer.tag, newer.sets.at(set)};
    // Only the UDPRoute can name one.
    if (const auto port = newer.sets.at(set).health_check_port; port != 0)
      placed.sets[set].health_check_port = port;
    return;
  }
  newer.sets.erase(set);
  newer.suspension = {cause::tcp_and_udp_backends_differ,
                      {std::string{older.report->id().kind}, to_string(older.report->id().key)}};
  transports.pop_back();
}

} // namespace

placed_route* add_stream_routes(placement& placed, const served_listener& served,
                                const names& naming) {
  const auto routes = routes_on({served});
  const auto port = served.spec->port;
  placed_route* owner = nullptr;
  for (const auto& report : routes) {
    auto& route = add_stream_route(placed, report, served, naming);
    const auto& rule = report->rules.front();
    if (report != routes.front() && served.spec->protocol == "TLS") {
      wait_for_proxy(placed, route, port, why_passed_over(*served.spec, routes.front()->id()));
    } else if (report != routes.front()) {
      route.suspension = why_passed_over(*served.spec, routes.front()->id());
    } else if (auto why = why_closed_by_policy(placed, served)) {
      route.suspension = std::move(why);
    } else if (auto group = rule.backends) {
      // Like a weighted set it changes with its route, which is not programmed until it has.
      group->identity = naming.for_listener({port});
      if (served.tls_termination() == nullptr)
        group->tls = nullptr;
      route.sets.emplace(naming.for_listener({port}), std::move(*group));
      route.is_proxied_stream = route.is_proxied_stream || placed.is_preparing(port);
      if (!route.client_certificates.empty())
        wait_for_proxy(placed, route, port, {cause::client_certificate_shown});
      owner = &route;
    } else if (rule.why_closed && !ports_of(rule).empty()) {
      wait_for_proxy(placed, route, port, *rule.why_closed);
    }
  }
  return owner;
}

void add_passed_streams(placement& placed, const served_listener& served, const names& naming) {
  const auto winners = rank_streams(served);
  for (const auto& report : routes_on({served})) {
    auto& route = add_stream_route(placed, report, served, naming);
    if (!contains(winners, report, &table_entry::route)) {
      const auto hostname = intersect(served.spec->hostname, report->hostnames).begin()->first;
      const auto& older = find_by(winners, hostname, &table_entry::hostname)->route->id();
      route.suspension = {cause::hosts_have_older_routes,
                          {served.spec->name, std::string{older.kind}, to_string(older.key)}};
      continue;
    }
    route.is_proxied_stream = true;
    route.proxied_rules[0] = reason{cause::port_passed_through};
    if (const auto& rule = report->rules.front().proxied; rule && rule->why_oci_only)
      route.suspension = *rule->why_oci_only;
    if (auto why = why_streams_are_closed(policies_on_streams(served)))
      route.suspension = std::move(why);
  }
}

/// OCI has one listener for a port, even if it carries both TCP and UDP.
void add_network_port(placement& placed, int port, const port_plan& plan, const names& naming) {
  auto transports = map_to_vector(plan.listeners, [&](const served_listener& each) {
    return transport{each, add_stream_routes(placed, each, naming)};
  });
  const auto set = naming.for_listener({port});
  if (std::ranges::any_of(transports, &transport::route))
    fill_shared_set(placed, set, transports);
  const auto protocol = transports.size() > 1         ? oci::tcp_and_udp_protocol
                        : transports.front().is_udp() ? oci::udp_protocol
                                                      : oci::tcp_protocol;
  const auto& held = find_or_empty(plan.held, {port});
  auto idle = held.idle;
  for (const auto& each : transports)
    if (const auto seconds = each.served.idle_timeout())
      (each.is_udp() ? idle.flows : idle.connections) = *seconds;
  placed.oci_listeners[{port}] = {
      .protocol = std::string{protocol},
      .backend_set = set,
      .idle = idle.less(oci::idle_timeouts::defaults_for(balancer::network, protocol)),
      .proxy_protocol = protocol == oci::udp_protocol ? 0 : held.proxy_protocol};
}

} // namespace troupe::rules
