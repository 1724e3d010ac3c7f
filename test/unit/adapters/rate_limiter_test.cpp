#define CAF_SUITE rate_limiter
#include "test/unit/support/checks.hpp"

#include "adapters/oci/rate_limiter.hpp"
#include "test/actors/world/network.hpp"

namespace rate_limiter_suite {

using namespace troupe;
using namespace troupe::testing;

namespace {

struct simulated_executor final : executor {
  void post(std::function<void()> work) override { time.after(0s, std::move(work)); }

  void post_after(duration delay, std::function<void()> work) override {
    time.after(delay, std::move(work));
  }

  test::timeline time;
};

class callers {
public:
  explicit callers(int per_second)
      : limiter_(home_, per_second, [this] { return home_->time.now(); }) {}

  void call(const std::string& subject, int times) {
    for (; times > 0; --times)
      std::ignore = run_on(home_, pass(subject));
  }

  /// Returns how many calls have been let through by then.
  std::size_t run_for(duration span) {
    auto& time = home_->time;
    const auto end = time.now() + span;
    while (time.next_due() <= end)
      time.advance_to(time.next_due());
    time.advance_to(end);
    return passed.size();
  }

  strings passed;

private:
  task<result<done>> pass(std::string subject) {
    auto admitted = co_await limiter_.admit(subject);
    passed.push_back(subject);
    co_return admitted;
  }

  std::shared_ptr<simulated_executor> home_ = std::make_shared<simulated_executor>();
  oci::rate_limiter limiter_;
};

} // namespace

CAF_TEST(a burst passes at once and the rest at the rate) {
  callers all{10};
  all.call("a", 40);
  CHECK_EQUAL(all.run_for(0s), 10U);
  CHECK_EQUAL(all.run_for(99ms), 10U);
  CHECK_EQUAL(all.run_for(1ms), 11U);
  CHECK_EQUAL(all.run_for(1s), 21U);
  CHECK_EQUAL(all.run_for(1h), 40U);
}

CAF_TEST(a long rest earns no more than one burst) {
  callers all{10};
  all.call("a", 1);
  all.run_for(1h);
  all.call("a", 20);
  CHECK_EQUAL(all.run_for(0s), 11U);
  CHECK_EQUAL(all.run_for(1s), 21U);
}

CAF_TEST(those that wait take turns and share one limit) {
  callers all{1};
  all.call("busy", 5);
  all.call("b", 2);
  all.call("c", 1);
  CHECK_EQUAL(all.run_for(3s), 4U);
  all.run_for(1h);
  CHECK_EQUAL(all.passed, strings{"busy", "busy", "b", "c", "busy", "b", "busy", "busy"});
}

CAF_TEST(zero sets no limit) {
  callers all{0};
  all.call("a", 1000);
  CHECK_EQUAL(all.run_for(0s), 1000U);
}

} // namespace rate_limiter_suite
