#include "actors/load_balancer/work_requests.hpp"

namespace troupe {
namespace {

constexpr duration quickest_poll = 25ms;
constexpr duration slowest_poll = 2s;
constexpr duration longest_wait = 10min;
constexpr int failed_polls_tolerated = 3;

/// Only writes that are known to be far quicker than OCI's are polled more than once a second.
duration least_interval(duration taken, duration expected) {
  return expected > 0s && std::max(taken, expected) < slow_write ? quickest_poll : 1s;
}

/// Polls are few while the end is far off, and a sixteenth of the time taken apart once it is due,
/// so that noticing it adds little to a write, however long writes take.
duration next_poll_in(duration taken, duration expected) {
  return std::clamp(std::max((expected - taken) / 3, taken / 16), least_interval(taken, expected),
                    slowest_poll);
}

} // namespace

task<result<oci::work_request>> await_work_request(context& self, oci::work_request_source& cloud,
                                                   std::string id, duration expected) {
  self.step(step_kind::wait, "wait for work request " + id);
  const auto started = self.now();
  backoff after_failure{250ms, 1s};
  int failed_polls = 0;
  for (auto interval = next_poll_in(0s, expected); self.now() - started < longest_wait;) {
    std::ignore = co_await self.sleep(interval);
    const auto polled = co_await cloud.get_work_request(id);
    if (polled && polled->state != oci::work_request::progress::pending)
      co_return polled;
    failed_polls = polled ? 0 : failed_polls + 1;
    if (failed_polls > failed_polls_tolerated) {
      // Whatever kept us from asking, the write itself may still be running.
      auto why = polled.error();
      why.kind = fault::unavailable;
      co_return why;
    }
    interval = std::max(next_poll_in(self.now() - started, expected),
                        polled ? duration{} : after_failure.next(self.random()));
  }
  co_return failure{fault::timed_out, "work request " + id + " has not finished in 10 minutes"};
}

task<result<std::vector<oci::work_request>>> await_quiet(context& self, oci::cloud& cloud,
                                                         std::string load_balancer_id,
                                                         work_request_observer on_seen) {
  self.step(step_kind::cloud, "list work requests");
  auto listed = co_await cloud.list_work_requests(load_balancer_id);
  if (!listed)
    co_return listed;
  for (auto& request : *listed) {
    on_seen(request);
    if (request.state != oci::work_request::progress::pending)
      continue;
    const auto ended = co_await await_work_request(self, cloud, request.id);
    if (!ended)
      co_return ended.error();
    request = *ended;
    on_seen(request);
  }
  co_return listed;
}

failure failure_of(const oci::work_request& failed) {
  return {fault::rejected, failed.error_message, failed.error_code, failed.id};
}

} // namespace troupe
