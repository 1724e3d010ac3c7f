#define CAF_SUITE task
#include "test/support/testing.hpp"

#include "messages/coroutines/reply.hpp"

namespace task_suite {

using namespace troupe;

namespace {

/// Runs the first two pieces of work that it is given, and drops the rest, as a stopping loop does.
struct stopping_executor final : executor {
  void post(std::function<void()> work) override {
    if (posts++ < 2)
      work();
  }
  void post_after(duration /*delay*/, std::function<void()> /*work*/) override {}

  int posts = 0;
};

task<result<int>> pass_on(reply<int> answer) {
  co_return co_await answer;
}

} // namespace

// Under AddressSanitizer, this also shows that the freed task is not touched.
CAF_TEST(a task that ends as its executor stops is freed) {
  const auto home = std::make_shared<stopping_executor>();
  const promise<int> later;
  std::ignore = run_on<int>(home, pass_on(later.get_reply()));
  later.answer(42);
  CAF_CHECK_EQUAL(home->posts, 3);
  CAF_CHECK_EQUAL(home.use_count(), 1);
}

} // namespace task_suite
