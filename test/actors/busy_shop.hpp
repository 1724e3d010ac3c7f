#pragma once

#include "test/actors/world/fake_proxy.hpp"

#include <algorithm>
#include <list>

namespace troupe::test {

/// Default settings: a Gateway `web` with the fallback proxy, and a route `cart` to an ordinary
/// Deployment.
struct busy_shop : shop {
  explicit busy_shop(std::uint64_t seed = 1) : shop(seed) {
    add_gateway("web");
    add_service("cart", 0);
    add_route("cart", "web", "cart");
    proxy.is_alive = [this](const std::string& address) {
      const auto has_lost = [&](const deployment& pods) {
        return address.starts_with(pods.name() + ".") && !pods.is_alive(address);
      };
      return !has_lost(cart) && std::ranges::none_of(neighbours, has_lost);
    };
  }

  /// Each has a route of its own, to protected Pods.
  void add_neighbours(int count, deployment::pod_template spec = deployment::protected_pods) {
    for (int index = 0; index < count; ++index) {
      const auto name = "app" + std::to_string(index);
      add_service(name, 0);
      add_route(name, "web", name);
      neighbours.emplace_back(*this, name, spec);
    }
  }

  /// Their policies are written before that of port 80, which is the one that is watched.
  void add_listeners(int count) {
    kubernetes.edit<gateway>(key("web"), [&](gateway& changed) {
      for (int port = 70; port < 70 + count; ++port)
        changed.listeners.push_back(
            {.name = std::to_string(port), .port = port, .protocol = "HTTP"});
    });
  }

  /// As Oracle does. So the gates of the Pods that started meanwhile all open together.
  void refresh_health_every_three_minutes() {
    std::map<std::string, instant> first_asked;
    for (const auto& [name, set] : oci.at(id).config.backend_sets)
      for (const auto& each : set.backends)
        first_asked[each.address] = {};
    oci.health = [this, first_asked](const auto&, const oci::backend_id& backend_id) mutable {
      const auto period_of = [](instant when) { return when.time_since_epoch() / 3min; };
      const auto since = first_asked.emplace(backend_id.address, time.now()).first->second;
      return period_of(since) < period_of(time.now()) ? "OK" : "UNKNOWN";
    };
  }

  /// Throws if the route is not served in the end.
  void go_live() {
    start();
    run_for(10min + std::ssize(neighbours) * 2min);
    id = load_balancer_of("web");
    if (const auto why = failure_message(); !why.empty())
      throw std::runtime_error{why};
  }

  std::string failure_message() const {
    auto why = proxy.failure_in(id, "cart");
    for (const auto& pods : neighbours)
      if (why.empty())
        why = proxy.failure_in(id, pods.name());
    return why;
  }

  bool is_direct(const std::string& name = "cart") const {
    return std::ranges::any_of(serving(name),
                               [&](const auto& each) { return each.starts_with(name); });
  }

  bool are_neighbours_direct() const {
    return std::ranges::all_of(neighbours,
                               [&](const auto& each) { return is_direct(each.name()); });
  }

  void configure(const std::function<void(traffic_settings&)>& change) {
    kubernetes.edit<gateway_config>(
        key("defaults"), [&](gateway_config& changed) { change(changed.settings.traffic); });
  }

  fake_proxy proxy{*this};
  deployment& proxy_pods = proxy.deploy();
  deployment cart{*this, "cart", deployment::ordinary};
  std::list<deployment> neighbours;
  std::string id;
};

} // namespace troupe::test
