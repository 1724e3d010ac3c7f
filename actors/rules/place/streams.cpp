#include "actors/rules/place/streams.hpp"

#include "actors/rules/core/age.hpp"
#include "actors/rules/place/ports.hpp"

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

/// A port's TCP or its UDP.
struct transport {
  served_listener served;
  /// The route that owns the transport, or null if none has a backend.
  placed_route* route = nullptr;

  bool is_udp() const { return served.spec->point().is_udp; }
};

/// OCI has one listener for a port, even if it carries both TCP and UDP.
class network_placer {
public:
  network_placer(const observed_usage& held, const names& naming, const oci::limits& limits)
      : held_(held), naming_(naming), limits_(limits) {}

  void add(const served_listener& served) {
    const auto& listener = *served.spec;
    if (auto rejected = why_not(served))
      placed_.rejected_listeners[served.gateway->intent->gateway_key()][listener.point()] =
          std::move(*rejected);
    else
      ports_[listener.port].push_back({served, add_stream_routes(placed_, served, naming_)});
  }

  placement finish() && {
    for (auto& [port, transports] : ports_) {
      const auto set = naming_.for_listener({port});
      if (std::ranges::any_of(transports, &transport::route))
        fill(set, transports);
      const auto protocol = transports.size() > 1         ? oci::tcp_and_udp_protocol
                            : transports.front().is_udp() ? oci::udp_protocol
                                                          : oci::tcp_protocol;
      auto idle = find_or_empty(held_.oci_listeners, {port}).idle;
      for (const auto& each : transports)
        if (const auto seconds = each.served.idle_timeout())
          (each.is_udp() ? idle.flows : idle.connections) = *seconds;
      placed_.oci_listeners[{port}] = {
          .protocol = std::string{protocol},
          .backend_set = set,
          .idle = idle.less(oci::idle_timeouts::defaults_for(balancer::network, protocol))};
    }
    return std::move(placed_);
  }

private:
  /// Leaves only the transports that the set is right for.
  void fill(const std::string& set, std::vector<transport>& transports) {
    std::erase_if(transports, [](const transport& each) { return each.route == nullptr; });
    sort_by_age(transports,
                [](const transport& each) -> auto& { return each.route->report->source; });
    const auto& older = *transports.front().route;
    placed_.sets[set] = older.sets.at(set);
    if (transports.size() == 1)
      return;
    auto& newer = *transports.back().route;
    if (name_the_same(older.sets.at(set), newer.sets.at(set))) {
      placed_.tcp_udp_pairs[set] = {newer.tag, newer.sets.at(set)};
      // Only the UDPRoute can name one.
      if (const auto port = newer.sets.at(set).health_check_port; port != 0)
        placed_.sets[set].health_check_port = port;
      return;
    }
    newer.sets.erase(set);
    newer.suspension = {cause::tcp_and_udp_backends_differ,
                        {std::string{older.report->id().kind}, to_string(older.report->id().key)}};
    transports.pop_back();
  }

  std::optional<rejection> why_not(const served_listener& served) const {
    const auto& listener = *served.spec;
    if (const auto shared_port = ports_.find(listener.port); shared_port != ports_.end()) {
      const auto rival =
          std::ranges::find(shared_port->second, listener.point().is_udp, &transport::is_udp);
      if (rival == shared_port->second.end())
        return std::nullopt;
      return stream_conflict(rival->served, served);
    }
    if (const auto taken = held_.taken_ports.find(listener.port); taken != held_.taken_ports.end())
      return {
          {"PortUnavailable", fmt::format("port {} is in use by the load balancer's listener {}",
                                          listener.port, taken->second)}};
    const auto limit = [](std::size_t most, const char* what) {
      return rejection{"PortUnavailable",
                       fmt::format("the load balancer is at OCI's limit of {} {}", most, what)};
    };
    if (held_.fixed_listeners + ports_.size() >= limits_.listeners)
      return limit(limits_.listeners, "listeners");
    if (held_.fixed_sets.size() + ports_.size() >= limits_.backend_sets)
      return limit(limits_.backend_sets, "backend sets, and each listener needs one");
    return std::nullopt;
  }

  const observed_usage& held_;
  const names& naming_;
  const oci::limits& limits_;
  std::map<int, std::vector<transport>> ports_;
  placement placed_;
};

} // namespace

placed_route* add_stream_routes(placement& placed, const served_listener& served,
                                const names& naming) {
  auto routes = filtered(served.gateway->routes, [&](auto& each) { return served.takes(*each); });
  sort_by_age(routes, [](const auto& each) -> auto& { return each->source; });
  const listen_point socket{served.spec->port};
  placed_route* owner = nullptr;
  for (const auto& report : routes) {
    auto& route = placed.routes[report->meta.key];
    if (!route.report)
      route = {report, tag_of(report->id())};
    route.parents.insert(served.owner());
    route.sizes.try_emplace(socket.port);
    route.hosts.insert(socket);
    if (report != routes.front()) {
      route.suspension = why_passed_over(*served.spec, routes.front()->id());
    } else if (auto group = report->rules.front().backends) {
      // Like a weighted set it changes with its route, which is not programmed until it has.
      group->identity = naming.for_listener(socket);
      if (served.tls_termination() == nullptr)
        group->tls = nullptr;
      route.sets.emplace(naming.for_listener(socket), std::move(*group));
      owner = &route;
    }
  }
  return owner;
}

placement place_on_network(const std::vector<gateway_input>& gateways, const observed_usage& held,
                           const names& naming, const oci::limits& limits) {
  network_placer placer{held, naming, limits};
  for (const auto& gateway : gateways)
    for (const auto& listener : gateway.intent->listeners)
      placer.add({&gateway, &listener});
  return std::move(placer).finish();
}

} // namespace troupe::rules
