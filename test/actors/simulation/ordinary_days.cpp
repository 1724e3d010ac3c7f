#include "test/actors/simulation/ordinary_days.hpp"

#include "test/actors/busy_shop.hpp"

namespace troupe::test {
namespace {

constexpr int rounds = 10;

class ordinary_days : public busy_shop {
public:
  using busy_shop::busy_shop;

  void live() {
    vary_write_time();
    kubernetes.event_lag = [this] { return 1ms + pick(300) * 1ms; };
    add_neighbours(pick(2) * (1 + pick(5)), gated_);
    add_listeners(ports_ - 1);
    start();
    go_live();
    if (pick(2) == 0)
      refresh_health_every_three_minutes();
    after_each_step = [this] { check(); };
    for (int round = 0; round < rounds; ++round) {
      if (pick(3) == 0)
        vary_write_time();
      do_something();
      run_for(1s + pick(90) * 1s);
    }
    if (!run_until([this] { return is_at_rest(); }, 2h))
      throw std::runtime_error{"no rest: " + route_condition("cart", "Programmed").message};
    expect_no_more_writes();
  }

private:
  int pick(int count) { return std::uniform_int_distribution{0, count - 1}(rng); }

  /// Half the time it is at one end of what OCI is known to take.
  void vary_write_time() {
    oci.write_time = 14s + std::clamp(pick(12'000) - 3'000, 0, 6'000) * 1ms;
  }

  void check() const {
    if (const auto why = failure_message(); !why.empty())
      throw std::runtime_error{"a request fails: " + why};
    if (!oci.violations.empty())
      throw std::runtime_error{oci.violations.front()};
  }

  /// A rule that moved to and fro would look at rest between its moves.
  void expect_no_more_writes() {
    run_for(10min);
    const auto mark = wire.calls.size();
    run_for(3min);
    if (const auto writes = wire.writes_to("oci", mark); !writes.empty())
      throw std::runtime_error{"no rest: " + writes.front()};
  }

  bool is_at_rest() const {
    const bool is_hook_as_advised = gated_.pre_stop >= (1 + ports_) * 30s;
    const bool is_cart_placed = is_protected_ ? is_direct() || !is_hook_as_advised : !is_direct();
    return !cart.is_rolling() && !proxy_pods.is_rolling() && is_cart_placed
           && std::ranges::none_of(neighbours, &deployment::is_rolling)
           && (are_neighbours_direct() || !is_hook_as_advised) && oci.live().size() == 1
           && route_condition("cart", "Programmed").status == truth::yes;
  }

  void do_something() {
    const auto roll = pick(12);
    log.push_back("-- action " + std::to_string(roll));
    if (roll < 4)
      roll_backends();
    else if (roll < 5)
      proxy_pods.roll(deployment::protected_pods);
    else if (roll < 6)
      restore_gateway("web", pick(2) == 0);
    else if (roll < 7)
      hide_routes();
    else if (roll < 8 && kubernetes.find<config_map>(fake_proxy::key))
      kubernetes.remove(config_map::type, fake_proxy::key);
    else if (roll >= 10)
      disturb_neighbours(roll == 11);
    else if (leader() != nullptr)
      fail_over(roll == 9);
  }

  /// Most of them at once, as a release of a whole shop does, or the drain of a node.
  void disturb_neighbours(bool evicts) {
    for (auto& pods : neighbours) {
      if (pods.is_rolling() || pick(4) == 0)
        continue;
      if (evicts)
        pods.evict();
      else
        pods.roll(gated_);
    }
  }

  void roll_backends() {
    if (cart.is_rolling())
      return;
    is_protected_ = pick(2) == 0;
    cart.roll(is_protected_ ? gated_ : deployment::ordinary);
  }

  /// No Pod may come or go unseen, so the routes are what is hidden.
  void hide_routes() {
    wire.disturb("list HTTPRoute", refused(fault::not_found), 6);
    kubernetes.end_watches(failure{fault::expired, "too old"});
  }

  void fail_over(bool loses_secret) {
    // A standby would put the Secret back from memory.
    if (loses_secret && !cart.is_rolling()) {
      for (const auto& each : replicas)
        if (!each->tree().actors().of_kind("ProxyFleet").empty())
          terminate(*each);
      run_for(1s);
      if (kubernetes.find<secret>(fake_proxy::key))
        kubernetes.remove(secret::type, fake_proxy::key);
      start();
    } else {
      terminate(*leader());
    }
    start();
  }

  int ports_ = 1 + pick(3);
  /// Its hook is from 15 to 35 s for each write of a move, so some are too short to go direct.
  deployment::pod_template gated_{true, (1 + ports_) * (15s + pick(21) * 1s)};
  bool is_protected_ = false;
};

} // namespace

run simulate_ordinary_days(std::uint64_t seed) {
  return live_through<ordinary_days>(seed);
}

} // namespace troupe::test
