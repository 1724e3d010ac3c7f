#include "test/actors/simulation/first_minutes.hpp"

#include "test/actors/opening_shop.hpp"

namespace troupe::test {
namespace {

class first_minutes : public opening_shop {
public:
  using opening_shop::opening_shop;

  void live() {
    add_neighbours(pick(2), {true, 120s});
    for (const auto& pods : neighbours)
      routes.push_back(pods.name());
    make_creation_unreliable();
    after_each_step = [this] { check(); };
    start();
    start();
    for (int round = 0; round < 6; ++round) {
      run_for(pick(pick(2) == 0 ? 2'000 : 40'000) * 1ms);
      if (leader() != nullptr && pick(2) == 0)
        fail_over();
    }
    const auto is_done = [this] {
      return has_address() && are_neighbours_direct() && oci.live().size() == 1;
    };
    if (!run_until(is_done))
      throw std::runtime_error{"no rest: " + gateway_condition("web", "Programmed").message};
  }

private:
  int pick(int count) { return std::uniform_int_distribution{0, count - 1}(rng); }

  /// Three failed creations would rightly be given up on, and five crashes bring a quarantine.
  void make_creation_unreliable() {
    oci.list_lag = pick(60) * 1s;
    oci.refuses_children = pick(5) == 0;
    if (pick(2) == 0)
      oci.changed_repeat = fake_cloud::repeat::is_refused;
    oci.dooms = [left = pick(3) / 2 * (1 + pick(2))](const oci::write* change) mutable {
      return change == nullptr && left-- > 0;
    };
    wire.decide = [this, crashes_left = 2](const call& sent) mutable {
      const bool is_creation = sent.mentions("create load balancer");
      if ((is_creation || sent.mentions("poll work request")) && pick(is_creation ? 6 : 50) == 0
          && crashes_left-- > 0)
        throw std::runtime_error{"an injected crash"};
      if (is_creation && pick(5) == 0)
        return refused(pick(2) == 0 ? fault::unavailable : fault::rejected);
      return fate{.loses_reply = is_creation && pick(3) == 0, .there = pick(500) * 1ms};
    };
  }

  void fail_over() {
    if (pick(2) == 0)
      kill(*leader());
    else
      terminate(*leader());
    start();
  }

  void check() {
    if (!oci.violations.empty())
      throw std::runtime_error{oci.violations.front()};
    if (const auto why = has_address() ? why_unanswered() : ""; !why.empty())
      throw std::runtime_error{"the address shows, but " + why};
    if (std::exchange(revision_checked_, oci.revision) != oci.revision)
      check_load_balancers();
    if (std::ranges::any_of(failed_marks_, [this](const auto& mark) { return is_believed(mark); }))
      throw std::runtime_error{"the mark of a failed creation is believed"};
  }

  void check_load_balancers() {
    const auto live = oci.live();
    if (live.size() > 1)
      throw std::runtime_error{"the Gateway has two load balancers"};
    if (!live.empty() && live.front().state == oci::lifecycle::failed)
      failed_marks_.insert(mark_in(live.front().config));
  }

  int revision_checked_ = 0;
  std::set<std::string> failed_marks_;
};

} // namespace

run simulate_first_minutes(std::uint64_t seed) {
  return live_through<first_minutes>(seed);
}

} // namespace troupe::test
