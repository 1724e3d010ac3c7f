// The real actors against a cluster and a cloud in memory, under random edits and faults. A seed
// decides everything, the order in which actors run included.

#define CAF_SUITE simulation
#include "test/support/testing.hpp"

#include "test/actors/simulation/fault_injector.hpp"
#include "test/actors/simulation/first_minutes.hpp"
#include "test/actors/simulation/inspector.hpp"
#include "test/actors/simulation/ordinary_days.hpp"

namespace simulation_suite {

using namespace troupe;
using namespace troupe::test;

namespace {

constexpr int rounds = 80;

void inject_faults(scene& on, const inspector& checks) {
  fault_injector failure_message{on};
  for (int round = 0; round < rounds; ++round) {
    on.run_for(on.up_to(on.chance(30) ? 50ms : 6s));
    // The anchors are the oldest routes, by a whole second.
    if (round > 0)
      failure_message.edit_something();
    else
      on.run_for(1s);
    if (on.chance(20))
      failure_message.break_something();
    if (round % 10 == 0)
      checks.check_reconciles_never_overlap();
  }
}

void settle(scene& on, inspector& checks) {
  // Longer than any freeze, cut or pause that is still running.
  on.run_for(1min);
  for (int waited = 0; !checks.divergence().empty(); ++waited) {
    if (waited == 60)
      throw std::runtime_error{"no convergence in 10 minutes: " + checks.divergence()};
    on.run_for(10s);
  }
  on.run_for(70s);
  const auto mark = on.wire.calls.size();
  on.terminate(*on.leader());
  on.run_for(30s);
  for (const auto* server : {"oci", "kubernetes"})
    if (const auto writes = on.wire.writes_to(server, mark); !writes.empty())
      throw std::runtime_error{"a write at rest, or after a failover at rest: " + writes.front()};
  if (const auto difference = checks.divergence(); !difference.empty())
    throw std::runtime_error{"it did not stay converged: " + difference};
}

run simulate(std::uint64_t seed) {
  scene on{seed};
  inspector checks{on};
  on.after_each_step = [&] { checks.check_invariants(); };
  on.start();
  on.start();
  try {
    inject_faults(on, checks);
    settle(on, checks);
    return {{}, on.log};
  } catch (const std::runtime_error& broken) {
    return {broken.what(), on.log};
  }
}

} // namespace

CAF_TEST(the invariants hold at every step and the end state is right) {
  CAF_CHECK_EQUAL(count_failing_seeds(simulate, 300), 0);
}

CAF_TEST(no ordinary action fails a request) {
  CAF_CHECK_EQUAL(count_failing_seeds(simulate_ordinary_days, 40), 0);
}

CAF_TEST(a new Gateway gets one load balancer and answers once its address shows) {
  CAF_CHECK_EQUAL(count_failing_seeds(simulate_first_minutes, 60), 0);
}

CAF_TEST(a seed replays exactly) {
  const auto once = simulate(7).log;
  CAF_CHECK_GREATER(once.size(), 50U);
  CAF_CHECK(simulate(7).log == once);
  CAF_CHECK(simulate(8).log != once);
}

} // namespace simulation_suite
