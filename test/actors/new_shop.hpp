#pragma once

#include "test/actors/world/shop.hpp"
#include "test/support/testing.hpp"

namespace troupe::test {

/// A Gateway `web` that needs a load balancer, with a route `cart`.
struct new_shop : shop {
  new_shop() {
    add_gateway("web");
    add_service("cart");
    add_route("cart", "web", "cart");
    start();
  }

  new_shop(const new_shop&) = delete;
  ~new_shop() { CAF_CHECK_EQUAL(oci.violations, std::vector<std::string>{}); }

  void go_live() { CAF_REQUIRE(run_until_programmed("cart")); }

  void run_until_created() {
    CAF_REQUIRE(run_until([&] { return !oci.live().empty(); }));
  }

  bool delete_gateway() {
    kubernetes.remove(gateway::type, key("web"));
    return run_until([&] { return !kubernetes.find<gateway>(key("web")); }, 10min);
  }

  template <class Edit>
  void configure(Edit change) {
    kubernetes.edit<gateway_config>(key("defaults"),
                                    [&](gateway_config& config) { change(config.settings); });
  }

  void adopt(const std::string& id) {
    configure([&](gateway_settings& settings) { settings = {.load_balancer_id = id}; });
  }

  void add_foreign_listener(const std::string& id, int port) {
    oci.tamper(id, [&](oci::load_balancer& state) {
      state.config.backend_sets["theirs"] = {"theirs"};
      state.config.listeners["theirs"] = {"theirs", port, "theirs"};
    });
  }
};

} // namespace troupe::test
