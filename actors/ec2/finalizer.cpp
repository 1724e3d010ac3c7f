#include "actors/ec2/finalizer.hpp"

#include "actors/common/writes.hpp"

namespace troupe::ec2 {

task<outcome> instance_finalizer::proceed() {
  if (!has_finalizer(subject()->meta, finalizer))
    co_return done{};
  if (subject()->retains && !id().empty())
    self_.announce({false, "InstanceKept", "instance " + id() + " is left as it is"});
  if (!subject()->retains)
    if (auto unfinished = co_await end_instance())
      co_return *unfinished;
  poller_.stop_watching();
  co_return co_await drop_finalizer(self_);
}

task<instance_finalizer::early_outcome> instance_finalizer::end_instance() {
  if (id().empty()) {
    const auto is_settled = co_await launcher_.trace();
    if (!is_settled)
      co_return outcome{is_settled.error()};
    if (id().empty())
      co_return *is_settled ? early_outcome{} : wait_for_lost_launch();
  }
  co_return co_await terminate();
}

instance_finalizer::early_outcome instance_finalizer::wait_for_lost_launch() {
  if (!searching_since_)
    searching_since_ = self_.now();
  if (self_.now() - *searching_since_ >= longest_lag)
    return std::nullopt;
  return waiting_for("EC2 to show whether an unanswered launch took effect", tag_search_interval);
}

task<instance_finalizer::early_outcome> instance_finalizer::terminate() {
  self_.step(step_kind::cloud, "DescribeInstances");
  for (bool has_asked = false; !self_.is_outdated();) {
    const auto seen = co_await poller_.look();
    if (!seen)
      co_return co_await report_unreadable(self_, seen.error());
    if (!*seen) {
      if (co_await is_gone(has_asked))
        co_return std::nullopt;
      continue;
    }
    if ((*seen)->state == "terminated" || belongs_to_another(**seen, subject()->meta))
      co_return std::nullopt;
    if (std::exchange(has_asked, true))
      continue;
    if (auto refused = co_await ask_to_terminate(**seen))
      co_return refused;
    self_.step(step_kind::wait, "wait for the instance to end, by DescribeInstances");
  }
  co_return done_with("the object has changed meanwhile");
}

/// Reads may only be lagging, so before it gives up on an instance it tries to terminate it unseen.
task<bool> instance_finalizer::is_gone(bool has_asked) {
  const auto last_reason = ready_condition(subject()->status).reason;
  if (last_reason == "Terminated" || last_reason == "OwnedByAnother")
    co_return true;
  if (poller_.until_gone() > 0s || has_asked)
    co_return poller_.until_gone() <= 0s;
  if (pause_.is_running())
    co_return false;
  self_.step(step_kind::cloud, "TerminateInstances");
  const auto asked = co_await cloud_.terminate(region_of(*subject()), id(), self_.permit());
  if (asked || asked.failed_with(fault::not_found))
    co_return true;
  pause_.begin(asked.error());
  // A policy that goes by tags may deny any call on an instance that does not exist.
  if (poller_.missing_for() < longest_lag)
    co_return false;
  co_return asked.failed_with(fault::denied) || asked.failed_with(fault::rejected);
}

task<instance_finalizer::early_outcome> instance_finalizer::ask_to_terminate(instance seen) {
  if (pause_.is_running())
    co_return pause_.wait();
  if (!seen.tags.contains(owner_tag))
    std::ignore = co_await claim(self_, cloud_); // If it mattered, the next call says so.
  self_.step(step_kind::cloud, "TerminateInstances");
  const auto asked = co_await cloud_.terminate(region_of(*subject()), id(), self_.permit());
  if (asked.failed_with(fault::not_leader))
    co_return outcome{asked};
  if (asked) {
    seen.state = "shutting-down";
    seen.state_reason.clear();
  } else {
    pause_.begin(asked.error());
  }
  const auto reported =
      co_await report(self_, describing(subject()->status, seen),
                      asked ? readiness_of(seen) : readiness_after(asked.error()));
  if (!reported)
    co_return outcome{reported};
  co_return asked ? early_outcome{} : failed(asked.error());
}

} // namespace troupe::ec2
