#pragma once

#include "test/actors/world/fake_proxy.hpp"

#include <algorithm>

namespace troupe::test {

/// Default settings: a Gateway `web` with the fallback proxy, and a route `cart` to an ordinary
/// Deployment.
struct busy_shop : shop {
  explicit busy_shop(std::uint64_t seed = 1) : shop(seed) {
    add_gateway("web");
    add_service("cart", 0);
    add_route("cart", "web", "cart");
    proxy.is_alive = [this](const std::string& address) {
      return !address.starts_with("cart") || cart.is_alive(address);
    };
  }

  /// Throws if the route is not served in the end.
  void go_live() {
    start();
    run_for(10min);
    id = load_balancer_of("web");
    if (const auto why = trouble(); !why.empty())
      throw std::runtime_error{why};
  }

  std::string trouble() const { return proxy.trouble_with(id, "cart"); }
  bool is_direct() const {
    return std::ranges::any_of(serving("cart"),
                               [](const auto& each) { return each.starts_with("cart"); });
  }

  void configure(const std::function<void(serving_terms&)>& change) {
    kubernetes.edit<gateway_config>(
        key("defaults"), [&](gateway_config& changed) { change(changed.settings.terms); });
  }

  fake_proxy proxy{*this};
  deployment& proxy_pods = proxy.deploy();
  deployment cart{*this, "cart", deployment::ordinary};
  std::string id;
};

} // namespace troupe::test
