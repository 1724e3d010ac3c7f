#pragma once

#include "actors/rules/core/conditions.hpp"
#include "test/actors/busy_shop.hpp"
#include "test/unit/support/checks.hpp"

namespace troupe::test {

using chains = std::set<std::string>;

inline const object_key keys_key = keyring_key(fake_proxy::key);

/// The Gateway listens on port 443 too, with the Secret `tls`.
struct secure_shop : busy_shop {
  explicit secure_shop(std::uint64_t seed = 1) : busy_shop(seed) {
    put_certificate("tls", "first");
    kubernetes.edit<gateway>(key("web"),
                             [](gateway& web) { web.listeners.push_back(https_listener("tls")); });
  }

  void end_at(const std::string& where) {
    configure([&](traffic_settings& traffic) { traffic.termination = where; });
  }

  void go_live_at_proxy() {
    end_at("Proxy");
    go_live();
    CAF_REQUIRE(is_passed(80) && is_passed(443));
  }

  bool is_passed(int port) const {
    return oci.at(id).config.listeners.at(rules::names{}.for_port(port)).proxy_protocol == 2;
  }

  chains shown() const { return proxy.chains_on(id, 443); }

  keyring stored_keys() const {
    keyring all;
    for (int index = 0; index < keyring_secret_count; ++index)
      if (const auto stored = kubernetes.find<secret>(keyring_key(fake_proxy::key, index)))
        all.merge(keyring{stored->passed_keys.value()});
    return all;
  }

  std::string secure_listener_says() const {
    const auto web = kubernetes.find<gateway>(key("web"));
    return rules::find_condition(web->status.listeners.at(1).conditions, "Programmed")->message;
  }

  void expect_no_request_to_fail() {
    after_each_step = [this] {
      if (const auto why = shown().contains("") ? "no handshake" : failure_message(); !why.empty())
        CAF_FAIL("a request fails: " << why << ", after " << last_action);
    };
  }

  void restart() {
    terminate(*leader());
    start();
  }

  void expect_rest() {
    using testing::copy_of;
    run_for(30min);
    const auto mark = wire.calls.size();
    run_for(5min);
    CHECK_EQUAL(wire.writes_to("oci", mark), testing::strings{});
    CHECK_EQUAL(oci.violations, testing::strings{});
    CHECK_EQUAL(route_condition("cart", "Programmed").reason, "Programmed");
  }

  std::string last_action = "the start";
};

} // namespace troupe::test
