#pragma once

#include "actors/rules/core/conditions.hpp"
#include "test/actors/busy_shop.hpp"
#include "test/unit/support/checks.hpp"

namespace troupe::test {

struct watched_shop : busy_shop {
  watched_shop() = default;
  watched_shop(const watched_shop&) = delete;
  ~watched_shop() { CAF_CHECK_EQUAL(oci.violations, testing::strings{}); }

  /// From here on, counts the moves of one route, and keeps the first failure of any.
  void watch(const std::string& route = "cart") {
    mark = wire.calls.size();
    after_each_step = [this, route, was_direct = is_direct(route)]() mutable {
      if (first_failure.empty())
        first_failure = failure_message();
      moves += std::exchange(was_direct, is_direct(route)) != is_direct(route) ? 1 : 0;
    };
  }

  void roll(deployment& pods, deployment::pod_template spec) {
    pods.roll(spec);
    CAF_REQUIRE(run_until([&] { return !pods.is_rolling(); }));
    run_for(2min);
  }

  /// OCI's checks say this of the backends whose addresses start so.
  void report(const std::string& prefix, const std::string& health) {
    oci.health = [=](const auto&, const oci::backend_id& backend_id) {
      return backend_id.address.starts_with(prefix) ? health : "OK";
    };
  }

  void place(const std::string& mode) {
    configure([&](traffic_settings& traffic) { traffic.placement = mode; });
  }

  void require_method(const std::string& route = "cart") {
    kubernetes.edit<http_route>(
        key(route), [](http_route& changed) { changed.rules[0].matches[0].method = "GET"; });
  }

  void restart() {
    kill(*leader());
    start();
  }

  condition programmed() const { return route_condition("cart", "Programmed"); }
  condition risk() const { return route_condition("cart", rules::rollouts_condition); }
  bool has_event(const std::string& reason) const {
    return std::ranges::any_of(kubernetes.events,
                               [&](const auto& each) { return each.starts_with(reason); });
  }
  double gauge() const {
    return meter->values.at("troupe_service_healthy shop/cart " + id + " 80").back();
  }
  const proxy_plan& plan() const { return proxy.engines.begin()->second->plan; }
  std::string held_mark() const {
    return oci.at(id).config.rule_sets.at(listener_name).rules.header_edits.begin()->value.value();
  }

  static inline const std::string listener_name = "troupe_http_80";

  std::size_t mark = 0;
  std::string first_failure;
  int moves = 0;
};

} // namespace troupe::test
