#pragma once

#include "test/actors/world/shop.hpp"
#include "test/support/testing.hpp"

namespace troupe::test {

using write_list = std::vector<std::string>;

/// A Gateway `web` on an adopted load balancer, with a route `cart` to the Service `cart`.
struct adopted_shop : shop {
  adopted_shop() {
    add_gateway("web", id);
    add_service("cart");
    add_route("cart", "web", "cart");
  }

  adopted_shop(const adopted_shop&) = delete;
  ~adopted_shop() { CAF_CHECK_EQUAL(oci.violations, write_list{}); }

  void go_live() {
    start();
    run_for(20min);
    CAF_REQUIRE_EQUAL(serving("cart"), pods_of("cart"));
    mark = wire.calls.size();
  }

  void restart() {
    kill(*replicas.front());
    start();
  }

  write_list writes() const { return wire.writes_to("oci", mark); }
  static std::string set_of(const std::string& name) {
    return rules::names{}.backend_set(service_port{key(name), 80});
  }

  void expect_cart_served_throughout() {
    after_each_step = [this] { CAF_REQUIRE(!serving("cart").empty()); };
  }

  std::string id = oci.add();
  std::size_t mark = 0;
};

inline const std::string policy_update = "update routing policy troupe_http_80";

} // namespace troupe::test
